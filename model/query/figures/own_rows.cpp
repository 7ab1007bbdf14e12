#include "query/figures/own_rows.h"

namespace opscope {

OwnRows::OwnRows(MeasuredTree& measured, const Period& period, const Progress& progress)
    : m_measured(measured), m_job(measured.index, &jobOf(*measured.index)), m_list(measured, period, progress)
{
    if (period.range() || period.choice().kind == StepChoice::Kind::Stepless)
        m_job = std::make_shared<const Job>(measured.index->profile(), period);
    if (!m_job->note.empty())
        measured.addNote(m_job->note);
    // The root has no values: a sum over ranks or over sizes would mean nothing.
    for (const Measure& measure : measured.view->ownMeasures) {
        MeasureValues& values = measured.figures.measured.emplace_back(MeasureValues{&measure});
        if (measure.unit == Unit::Text)
            values.texts.emplace_back();
        else
            values.whole.push_back(NAN);
    }
}

NodeId OwnRows::add(std::string_view name, double micros, double runCount, const std::vector<Value>& values)
{
    // The root adds the rows up, which must not overflow whatever a digest claims.
    const double largestSum = 9e18 / static_cast<double>(m_job->members.size() + m_job->shapes.size());
    const auto sumOf = [&](double value, Figure figure) {
        const double sum = std::round(value * static_cast<double>(m_measured.figures.scale.divisor(figure)));
        return static_cast<std::int64_t>(std::min(sum, largestSum));
    };
    Figures figures;
    figures[Figure::Time] = sumOf(micros, Figure::Time);
    figures[Figure::Runs] = sumOf(runCount, Figure::Runs);
    figures[Figure::Ops] = 1;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (const auto* text = std::get_if<std::string>(&values[i]))
            m_measured.figures.measured[i].texts.push_back(*text);
        else
            m_measured.figures.measured[i].whole.push_back(std::get<double>(values[i]));
    }
    return m_list.addRow(name, figures);
}

void OwnRows::place(SliceId slice, NodeId row)
{
    m_list.place(slice, row);
    if (const OpId op = m_measured.index->profile().slices.op[slice]; m_members.emplace(row, op).second)
        m_list.addMember(row, op);
}

void OwnRows::finish()
{
    m_list.finish();
}

} // namespace opscope

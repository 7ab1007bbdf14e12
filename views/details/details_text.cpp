#include "views/details/details_text.h"

#include "base/units.h"
#include "measures/kernels.h"
#include "profile/flow_index.h"
#include "profile/frames.h"
#include "widgets/qt_text.h"

#include <QStringList>
#include <cmath>

namespace opscope {
namespace {

QString link(const char* kind, std::uint32_t index, const QString& richText)
{
    return linked(richText, QString("%1:%2").arg(kind).arg(index));
}

class Writer {
public:
    explicit Writer(const SelectionFacts& facts)
        : m_facts(facts), m_profile(facts.index->profile()), m_selection(facts.selection)
    {
    }

    QString write()
    {
        m_text = "<table width=100%>";
        if (m_facts.heading != m_selection.title && m_facts.calls.count == 0 && !m_selection.stacks)
            field(tr("Name"), html(m_selection.title, 400));
        if (m_selection.counter)
            writeCounter();
        if (m_selection.slice)
            writeSlice();
        if (m_facts.ops) {
            writeFigures(*m_facts.ops);
            writeSlices(*m_facts.ops);
            writeLead(*m_facts.ops);
            writeValues(m_facts.ops->values);
        }
        if (!m_facts.emptyPeriod.empty())
            line(muted(tr("None of it ran in this period (%1).").arg(html(m_facts.emptyPeriod))));
        if (!m_facts.arguments.empty())
            heading(tr("Arguments"));
        for (std::size_t i = 0; i < std::min<std::size_t>(m_facts.arguments.size(), 60); ++i)
            field(shown(m_facts.arguments[i].first, 22).toHtmlEscaped(), html(m_facts.arguments[i].second, 400));
        return m_text + "</table>";
    }

private:
    void heading(const QString& title)
    {
        m_text += "<tr><td colspan=2 style='padding-top:8px; font-weight:600'>" + title + "</td></tr>";
    }
    void line(const QString& richText) { m_text += "<tr><td colspan=2>" + richText + "</td></tr>"; }
    void field(const QString& title, const QString& value)
    {
        if (!value.isEmpty())
            m_text += "<tr><td style='white-space:nowrap; padding-right:10px'>" + muted(title) +
                      "</td><td width=100%>" + value + "</td></tr>";
    }
    QString exact(Ticks ticks) const { return toQt(units::exactTime(ticks, m_profile.ticksPerMicro)); }
    QString opLink(OpId op) const { return link("op", op.index, html(m_profile.name(op), 110)); }

    void writeCounter()
    {
        const Counter& counter = m_profile.counters[m_selection.counter];
        field(tr("Device"), html(m_profile.strings[m_profile.devices[counter.device].name]));
        field(tr("At"), exact(m_selection.time));
        field(tr("Value"), (m_facts.sample ? toQt(counter.describe(m_facts.sample->value)) : tr("not recorded yet")) +
                               "&nbsp; " + link("peak", 0, tr("Go to the peak")));
        if (!counter.isBytes)
            return;
        heading(tr("Live then, by the op that took it"));
        if (counter.allocations.empty())
            return line(muted(tr("This counter does not record who holds the memory.")));
        for (const LiveBlock& block : m_facts.liveBlocks)
            field(toQt(counter.describe(static_cast<double>(block.bytes))),
                  block.op ? opLink(block.op) : tr("outside any op"));
        if (m_facts.otherBytes > 0)
            field(toQt(counter.describe(m_facts.otherBytes)),
                  muted(tr("smaller holders, or taken before the recording")));
    }

    void writeSlice()
    {
        constexpr std::size_t kMostArrows = 8;
        const Slices& slices = m_profile.slices;
        const SliceId slice = m_selection.slice;
        field(tr("Duration"),
              exact(slices.duration[slice]) + (slices.isSummed(slice) && slices.self[slice] != slices.duration[slice]
                                                   ? muted(tr(", self %1").arg(exact(slices.self[slice])))
                                                   : QString()));
        field(tr("Start"),
              exact(slices.start[slice]) + (slices.step[slice]
                                                ? muted(tr(", step %1").arg(m_profile.steps[slices.step[slice]].number))
                                                : QString()));
        field(tr("On"), html(shortDeviceName(m_profile.strings[m_profile.deviceOf(slice).name])));
        if (m_facts.launchedCount > 0)
            field(tr("Device time"),
                  timeText(m_facts.launchedMicros) +
                      muted(tr(" in %1").arg(countedText(m_facts.launchedCount, "accelerator run"))));
        if (slices.kind[slice] == SliceKind::Accelerator) {
            field(tr("Class"), toQt(kernelClassOf(m_profile, slice)));
            field(tr("Launch"), toQt(describeLaunch(m_profile, slice)));
            if (const std::optional<Ticks> delay = launchDelayOf(m_profile, slice))
                field(tr("Launch delay"), exact(*delay));
        }
        const auto list = [&](std::span<const Flow> flows, SliceId Flow::*end) {
            QStringList links;
            for (const Flow& flow : flows.first(std::min(flows.size(), kMostArrows))) {
                if (flow.kind != FlowKind::Tensor)
                    links += link("run", (flow.*end).index, html(m_profile.name(flow.*end), 70));
            }
            return links.join("<br>");
        };
        field(tr("Caused by"), list(flowsOf(*m_facts.index).into(slice), &Flow::from));
        field(tr("Causes"), list(flowsOf(*m_facts.index).outOf(slice), &Flow::to));
        if (m_selection.scope)
            return field(tr("Scope"), link("scope", 0, html(m_profile.name(m_selection.scope), 110)));
        if (!slices.isSummed(slice))
            line(muted(tr("This slice is only drawn; it adds to no sum.")));
        if (m_selection.lead && m_profile.name(m_selection.lead) != m_selection.title)
            field(tr("Op"), opLink(m_selection.lead));
    }

    void writeTimed(const QString& title, const std::vector<OpDetails::Timed>& list)
    {
        if (!list.empty())
            heading(title);
        for (const OpDetails::Timed& entry : list)
            field(timeText(entry.micros),
                  html(entry.name, 110) + muted(QString(" %1%2").arg(QChar(0x00d7)).arg(entry.count, 0, 'g', 6)));
    }

    void writeFigures(const OpDetails& ops)
    {
        heading(countedText(ops.figures[Figure::Ops], "op") + " <span style='font-weight:400'>" +
                muted("(" + html(ops.period) + ")") + "</span>");
        QStringList names;
        for (const OpDetails::Timed& type : ops.types)
            names += html(type.name, 60);
        field(tr("Type"), names.mid(0, 3).join(", ") + (names.size() > 3 ? muted(tr(" and others")) : QString()));
        names.clear();
        for (const std::string_view device : ops.devices)
            names += html(shortDeviceName(device), 80);
        field(tr("Devices"), names.mid(0, 8).join(", "));
        for (const Measure& measure : figureMeasures()) {
            const Figure figure = *measure.figure;
            const bool isPartial = figure == Figure::Flops && ops.costs.runsWithoutFlops() > 0;
            const bool isAlwaysShown = isTime(figure) || figure == Figure::Runs;
            if (ops.unrecorded.contains(figure))
                field(toQt(measure.title), muted(tr("not recorded")));
            else if (figure != Figure::Ops && (isAlwaysShown || ops.figures[figure] != 0))
                field(toQt(measure.title),
                      (isPartial ? "\u2265 " : "") + toQt(formatted(figure, ops.scale(ops.figures, figure))));
        }
        for (const Measure& measure : measures()) {
            if (measure.textOfCosts != nullptr) {
                field(toQt(measure.title), toQt((ops.costs.*measure.textOfCosts)()));
            } else if (measure.combine == Combine::Ratio) {
                const double value = (ops.costs.*measure.numberOfCosts)();
                field(toQt(measure.title), std::isnan(value) ? QString() : toQt(formatted(measure.unit, value)));
            }
        }
    }

    void writeSlices(const OpDetails& ops)
    {
        if (const Lengths& lengths = ops.lengths; lengths.count > 0) {
            heading(countedText(static_cast<std::int64_t>(lengths.count), ops.slicesAreKernels ? "kernel" : "run") +
                    (ops.slicesSpanSteps ? tr(" in these steps") : QString()));
            line(muted(tr("min")) + " " + timeText(lengths.shortestMicros) + muted(tr(", median")) + " " +
                 timeText(lengths.medianMicros) + muted(tr(", max")) + " " + timeText(lengths.longestMicros));
        }
        if (m_selection.slice)
            writeTimed(tr("Kernels"), ops.kernels);
        writeTimed(tr("Launch configurations"), ops.launches);
        writeTimed(tr("Input shapes"), ops.shapes);
    }

    void writeOps(const QString& title, const std::vector<OpId>& ops)
    {
        if (!ops.empty())
            heading(title);
        for (const OpId op : ops)
            line(opLink(op));
    }

    void writeLead(const OpDetails& ops)
    {
        constexpr std::size_t kMostFrames = 100;
        const Op& op = m_profile.ops[ops.lead];
        if (ops.figures[Figure::Ops] > 1) {
            heading(tr("Its slowest op"));
            line(opLink(ops.lead));
        }
        QStringList outputs;
        for (const StringId shape : m_profile.list(op.outputShapes))
            outputs += shape ? html(m_profile.strings[shape]) : tr("unknown");
        field(tr("Shape"), html(m_profile.strings[op.shape]));
        field(tr("In"), html(m_profile.inputShapes(ops.lead, ", ")));
        field(tr("Out"), outputs.mid(0, 16).join(", "));
        const std::vector<FrameId> frames = m_profile.framesOf(m_profile.codeStack(ops.lead));
        if (!frames.empty())
            heading(op.forward ? tr("Python stack of the forward op") : tr("Python stack"));
        for (std::size_t i = 0; i < std::min(frames.size(), kMostFrames); ++i) {
            const FrameId id = frames[frames.size() - 1 - i];
            const QString label =
                html(placeOf(m_profile, id), 60) + " " + html(m_profile.strings[m_profile.frames[id].function], 60);
            line(link("frame", id.index, m_profile.frames[id].isLibrary ? muted(label) : label));
        }
        writeOps(tr("Inputs"), ops.producers);
        writeOps(tr("Consumers"), ops.consumers);
    }

    void writeValues(std::string_view values)
    {
        if (values.empty())
            return;
        heading(tr("Values in the checkpoint"));
        line("<span style='font-family:monospace; white-space:pre-wrap'>" + toQt(values).trimmed().toHtmlEscaped() +
             "</span>");
    }

    const SelectionFacts& m_facts;
    const Profile& m_profile;
    const Selection& m_selection;
    QString m_text;
};

} // namespace

QString detailsText(const SelectionFacts& facts)
{
    return Writer(facts).write();
}

} // namespace opscope

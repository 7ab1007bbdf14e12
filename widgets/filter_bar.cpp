#include "widgets/filter_bar.h"

#include "base/units.h"
#include "widgets/labels.h"
#include "widgets/option_field.h"
#include "widgets/qt_text.h"
#include "widgets/step_box.h"
#include "widgets/theme.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QToolButton>

namespace opscope {

FilterBar::FilterBar(const Options& defaults, QWidget* parent)
    : QWidget(parent), m_defaults(defaults), m_options(defaults), m_step(new StepBox), m_basis(new QComboBox),
      m_range(new QToolButton), m_more(new QToolButton), m_morePanel(new QWidget), m_problem(new ElidedLabel)
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 6, 8, 4);
    layout->setSpacing(5);
    auto* row = new QHBoxLayout;
    layout->addLayout(row);
    layout->addWidget(m_morePanel);
    layout->addWidget(m_problem);
    buildMainRow(row);
    buildMore(new QGridLayout(m_morePanel));
    m_morePanel->hide();
    m_problem->setObjectName("filterProblem");
    showState();
}

OptionField* FilterBar::addField(std::string_view option, const QString& title, const QString& hint)
{
    auto* field = new OptionField(option, title, m_defaults);
    field->setPlaceholderText(hint);
    connect(field, &OptionField::commandPasted, this, &FilterBar::commandPasted);
    connect(field, &QLineEdit::returnPressed, this, &FilterBar::entered);
    connect(field, &QLineEdit::textEdited, this, [this, field] {
        if (field->applyTo(m_options))
            Q_EMIT edited(Options(m_options));
        showState();
    });
    return m_fields.emplace_back(field);
}

QCheckBox* FilterBar::addSwitch(std::string_view option, const QString& title)
{
    auto* box = new QCheckBox(title);
    box->setObjectName(toQt(option));
    box->setToolTip(tooltipFor(toQt(findOption(option)->help)));
    connect(box, &QCheckBox::clicked, this, [this, option](bool on) {
        if (option == "compat")
            commit(option, on ? "tf2" : "none");
        else
            commit(option, on ? "true" : "false");
    });
    return m_switches.emplace_back(box);
}

void FilterBar::commit(std::string_view option, const QString& value)
{
    findOption(option)->set(m_options, value.toStdString());
    Q_EMIT edited(Options(m_options));
    showState();
}

void FilterBar::buildMainRow(QHBoxLayout* row)
{
    const int digitPx = fontMetrics().horizontalAdvance('0');
    const auto addCombo = [&](QComboBox* combo, std::string_view option, const QString& title) {
        combo->setObjectName(toQt(option));
        combo->setAccessibleName(title);
        combo->setToolTip(tooltipFor(toQt(findOption(option)->help)));

        connect(combo, &QComboBox::activated, this, [=, this] { commit(option, combo->currentData().toString()); });
        row->addWidget(combo);
    };
    addCombo(m_step, "step", tr("Step"));
    m_range->setObjectName("time_range_chip");
    m_range->setToolTip(tr("The tables count only this range. Click to remove it."));
    m_range->setAccessibleName(tr("Remove the time range"));
    connect(m_range, &QToolButton::clicked, this, [this] { commit("time_range", {}); });
    row->addWidget(m_range);
    row->addWidget(addField("show_name_regexes", tr("Show"), tr("Show: word or regex")), 3);
    row->addWidget(addField("hide_name_regexes", tr("Hide"), tr("Hide: word or regex")), 2);
    row->addWidget(addField("min_micros", tr("Minimum time"), tr("Min time: 1ms")));
    m_fields.back()->setFixedWidth(15 * digitPx);
    m_basis->addItem(tr("self or total"), "default");
    m_basis->addItem(tr("self time"), "self");
    m_basis->addItem(tr("total time"), "total");
    addCombo(m_basis, "threshold_on", tr("What minimums test"));
    row->addWidget(addField("max_depth", tr("Depth"), tr("Depth")));
    m_fields.back()->setFixedWidth(8 * digitPx);

    m_more->setObjectName("more");
    m_more->setCheckable(true);
    connect(m_more, &QToolButton::toggled, m_morePanel, &QWidget::setVisible);
    row->addWidget(m_more);
    auto* reset = new QToolButton;
    reset->setObjectName("reset");
    reset->setText(tr("Reset"));
    connect(reset, &QToolButton::clicked, this, [this] {
        Q_EMIT resetRequested();
        for (OptionField* field : m_fields)
            field->display(m_options);
        showState();
    });
    row->addWidget(reset);
}

void FilterBar::buildMore(QGridLayout* grid)
{
    constexpr int kColumns = 6;
    int cell = 0;
    const auto add = [&](std::string_view option, const QString& title, const QString& hint, int columnCount = 1) {
        auto* label = new ElidedLabel;
        label->setText(title);
        label->setBuddy(addField(option, title, hint));
        grid->addWidget(label, cell / kColumns, cell % kColumns * 2, Qt::AlignRight);
        grid->addWidget(label->buddy(), cell / kColumns, cell % kColumns * 2 + 1, 1, columnCount * 2 - 1);
        grid->setColumnStretch(cell % kColumns * 2 + 1, 1);
        cell += columnCount;
    };
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setVerticalSpacing(4);
    add("start_name_regexes", tr("Start at"), tr("word or regex"), 2);
    add("trim_name_regexes", tr("Trim below"), tr("word or regex"), 2);
    add("account_type_regexes", tr("Count only"), tr("op type or device, such as gpu:0"), 2);
    add("min_accelerator_micros", tr("Min accelerator"), "0us");
    add("min_cpu_micros", tr("Min CPU"), "0us");
    add("min_occurrence", tr("Min count"), "0");
    add("min_params", tr("Min params"), "0");
    add("min_float_ops", tr("Min flops"), "0");
    add("time_range", tr("Time range"), "0:2ms");
    add("min_bytes", tr("Min requested"), "0B");
    add("min_peak_bytes", tr("Min peak"), "0B");
    add("min_residual_bytes", tr("Min residual"), "0B");
    add("min_output_bytes", tr("Min output"), "0B");
    add("select", tr("Text columns"), "micros", 2);
    auto* switches = new QHBoxLayout;
    switches->addWidget(addSwitch("account_displayed_op_only", tr("Total only the rows shown")));
    switches->addWidget(addSwitch("source_text", tr("Source text in code names")));
    switches->addWidget(addSwitch("compat", tr("Behave as tfprof in TensorFlow 2")));
    switches->addStretch();
    grid->addLayout(switches, cell / kColumns, 0, 1, kColumns * 2);
}

void FilterBar::setProfile(const Profile& profile)
{
    m_step->setProfile(profile);
    showState();
}

void FilterBar::setOptions(const Options& options)
{
    // A field with a mistake in it keeps its text for as long as its own option stays the same.
    const Options before = std::exchange(m_options, options);
    for (OptionField* field : m_fields) {
        const OptionSpec& spec = *findOption(field->objectName().toStdString());
        if (spec.get(before) != spec.get(options))
            field->display(options);
    }
    showState();
}

void FilterBar::setPerStep(bool isPerStep)
{
    m_isPerStep = isPerStep;
    showState();
}

void FilterBar::focusShowField()
{
    m_fields.front()->setFocus();
    m_fields.front()->selectAll();
}

void FilterBar::showState()
{
    const auto valueOf = [&](const QObject* control, const Options& options) {
        return toQt(findOption(control->objectName().toStdString())->get(options));
    };
    m_step->showChoice(valueOf(m_step, m_options), m_options.timeRange.has_value(), m_isPerStep);
    m_basis->setCurrentIndex(m_basis->findData(valueOf(m_basis, m_options)));
    int moreInUse = 0;
    for (QCheckBox* box : m_switches) {
        box->setChecked(valueOf(box, m_options) == "true" || valueOf(box, m_options) == "tf2");
        if (valueOf(box, m_options) != valueOf(box, m_defaults))
            ++moreInUse;
    }
    QString problem;
    for (const OptionField* field : m_fields) {
        if (problem.isEmpty())
            problem = field->problem();
        const bool isUnderMore = m_morePanel->isAncestorOf(field) && field->objectName() != "time_range";
        if (isUnderMore && !field->text().isEmpty())
            ++moreInUse;
    }
    m_more->setText(moreInUse == 0 ? tr("More") : tr("More (%1)").arg(moreInUse));
    QPalette alarmed;
    alarmed.setColor(QPalette::WindowText, colors::worse());
    m_problem->setPalette(alarmed);
    m_problem->setText(problem);
    m_problem->setVisible(!problem.isEmpty());
    m_range->setVisible(m_options.timeRange.has_value());
    if (const auto range = m_options.timeRange) {
        const auto time = [](Wide picos) { return timeText(static_cast<double>(picos) / units::kPicosPerMicro); };
        m_range->setText(
            tr("%1 from %2  %3").arg(time(range->toPicos - range->fromPicos), time(range->fromPicos), QChar(0x00d7)));
    }
}

} // namespace opscope

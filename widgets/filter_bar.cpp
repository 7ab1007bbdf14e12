#include "widgets/filter_bar.h"

#include "base/units.h"
#include "widgets/icons.h"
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
      m_mainRow(new QHBoxLayout), m_chipRow(new QHBoxLayout), m_chipBox(new QWidget), m_reset(new QToolButton),
      m_more(new QToolButton), m_morePanel(new QWidget), m_problem(new ElidedLabel)
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(kSnugPx, 2, kSnugPx, 2);
    layout->setSpacing(kTightPx);
    layout->addLayout(m_mainRow);
    layout->addWidget(m_morePanel);
    layout->addWidget(m_chipBox);
    layout->addWidget(m_problem);
    m_chipBox->setLayout(m_chipRow);
    m_chipRow->setContentsMargins(0, 0, 0, 0);
    buildMainRow();
    buildMore(new QGridLayout(m_morePanel));
    m_chipRow->addStretch(1);
    m_morePanel->hide();
    m_problem->setObjectName("filterProblem");
    showState();
}

void FilterBar::putInFront(QWidget* widget)
{
    m_mainRow->insertWidget(0, widget);
}

void FilterBar::addChip(std::string_view option, const QString& title)
{
    auto* chip = new QToolButton;
    chip->setObjectName(toQt(option) + "_chip");
    chip->setIcon(iconOf(Glyph::Close));
    chip->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    chip->setToolTip(tr("This filter is in force. Click to drop it."));
    chip->setMinimumWidth(kMarginOfPagePx);
    connect(chip, &QToolButton::clicked, this, [this, option] {
        Options options = m_options;
        findOption(option)->set(options, findOption(option)->get(m_defaults));
        setOptions(options);
        Q_EMIT edited(options);
    });
    m_chipRow->addWidget(chip);
    m_chips.emplace_back(chip, title);
}

void FilterBar::addCombo(QComboBox* combo, std::string_view option, const QString& title)
{
    combo->setObjectName(toQt(option));
    combo->setAccessibleName(title);
    combo->setToolTip(tooltipFor(toQt(findOption(option)->help)));
    connect(combo, &QComboBox::activated, this, [=, this] { commit(option, combo->currentData().toString()); });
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
    addChip(option, title);
    return m_switches.emplace_back(box);
}

void FilterBar::commit(std::string_view option, const QString& value)
{
    findOption(option)->set(m_options, value.toStdString());
    Q_EMIT edited(Options(m_options));
    showState();
}

void FilterBar::buildMainRow()
{
    addCombo(m_step, "step", tr("Step"));
    m_mainRow->addWidget(m_step);
    m_mainRow->addWidget(addField("show_name_regexes", tr("Show"), tr("Show: word or regex")), 3);
    m_mainRow->addWidget(addField("hide_name_regexes", tr("Hide"), tr("Hide")), 2);
    m_mainRow->addWidget(addField("min_micros", tr("Minimum time"), tr("Min time")));
    m_fields.back()->setFixedWidth(11 * fontMetrics().horizontalAdvance('0'));

    m_more->setObjectName("more");
    m_more->setText(tr("More"));
    m_more->setCheckable(true);
    connect(m_more, &QToolButton::toggled, m_morePanel, &QWidget::setVisible);
    m_mainRow->addWidget(m_more);
    m_reset->setObjectName("reset");
    m_reset->setText(tr("Reset"));
    m_reset->setToolTip(tr("Drop all filters"));
    connect(m_reset, &QToolButton::clicked, this, [this] {
        Q_EMIT resetRequested();
        for (OptionField* field : m_fields)
            field->display(m_options);
        showState();
    });
    m_mainRow->addWidget(m_reset);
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
        addChip(option, title);
        cell += columnCount;
    };
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setVerticalSpacing(kTightPx);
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
    add("max_depth", tr("Depth"), tr("all"));
    add("select", tr("Text columns"), "micros");
    m_basis->addItem(tr("Minimums test self or total"), "default");
    m_basis->addItem(tr("Minimums test self time"), "self");
    m_basis->addItem(tr("Minimums test total time"), "total");
    addCombo(m_basis, "threshold_on", tr("What minimums test"));
    addChip("threshold_on", tr("Minimums test"));
    auto* switches = new QHBoxLayout;
    switches->setSpacing(kLoosePx);
    switches->addWidget(m_basis);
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

void FilterBar::setHidesRows(bool hidesRows)
{
    for (OptionField* field : m_fields)
        field->setEnabled(hidesRows || field->objectName() == "time_range");
    for (QCheckBox* box : m_switches)
        box->setEnabled(hidesRows);
    m_basis->setEnabled(hidesRows);
}

void FilterBar::focusShowField()
{
    m_fields.front()->setFocus();
    m_fields.front()->selectAll();
}

void FilterBar::showChips()
{
    bool showsAny = false;
    for (const auto& [chip, title] : m_chips) {
        const OptionSpec& spec = *findOption(chip->objectName().remove("_chip").toStdString());
        const bool isInForce = spec.get(m_options) != spec.get(m_defaults);
        QString value = shown(nameIn(spec.get(m_options)), 40);
        if (const auto range = m_options.timeRange; range && spec.name == "time_range") {
            const auto time = [](Wide picos) { return timeText(static_cast<double>(picos) / units::kPicosPerMicro); };
            value = tr("%1 from %2").arg(time(range->toPicos - range->fromPicos), time(range->fromPicos));
        }
        chip->setText(menuText(value == "true" ? title : title + ": " + value));
        chip->setVisible(isInForce);
        showsAny = showsAny || isInForce;
    }
    m_chipBox->setVisible(showsAny);
    m_reset->setEnabled(showsAny ||
                        std::ranges::any_of(m_fields, [](auto* field) { return !field->text().isEmpty(); }));
}

void FilterBar::showState()
{
    const auto valueOf = [&](const QObject* control) {
        return toQt(findOption(control->objectName().toStdString())->get(m_options));
    };
    m_step->showChoice(valueOf(m_step), m_options.timeRange.has_value());
    m_basis->setCurrentIndex(m_basis->findData(valueOf(m_basis)));
    for (QCheckBox* box : m_switches)
        box->setChecked(valueOf(box) == "true" || valueOf(box) == "tf2");
    QString problem;
    for (const OptionField* field : m_fields) {
        if (problem.isEmpty())
            problem = field->problem();
    }
    QPalette alarmed;
    alarmed.setColor(QPalette::WindowText, colors::worse());
    m_problem->setPalette(alarmed);
    m_problem->setText(problem);
    m_problem->setVisible(!problem.isEmpty());
    showChips();
}

} // namespace opscope

#include "views/summary/summary_sheet.h"

#include "base/units.h"
#include "diagnosis/sections.h"
#include "widgets/charts.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QBoxLayout>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>

namespace opscope {
namespace {

/// Renders the summary's sections as widgets.
class Sheet : public QWidget {
public:
    Sheet(Workspace& workspace, const Summary& summary) : m_workspace(workspace), m_page(new QVBoxLayout(this))
    {
        setBackgroundRole(QPalette::Base);
        setAutoFillBackground(true);
        m_page->setContentsMargins(24, 16, 24, 16);
        for (const Section& section : sectionsOf(summary))
            addSection(section);
        endColumns();
        m_page->addStretch(1);
    }

    void operator()(const Paragraph& paragraph)
    {
        QString richText;
        for (const Phrase& phrase : paragraph)
            richText += richTextOf(phrase, kMostInSentence);
        addLabel("<span style='white-space:pre-wrap'>" + richText + "</span>");
    }

    void operator()(const Grid& grid)
    {
        constexpr int kMostInCell = 110;
        QString rows;
        for (const std::vector<Phrase>& row : grid.rows) {
            rows += "<tr>";
            for (std::size_t column = 0; column < row.size(); ++column) {
                // Only the last column, which holds the names, may wrap.
                rows += QString("<td align=%1 style='padding-right:12px; white-space:%2'>")
                            .arg(grid.holdsNumbers(column) ? "right" : "left",
                                 column + 1 < row.size() ? "nowrap" : "normal") +
                        richTextOf(row[column], kMostInCell) + "</td>";
            }
            rows += "</tr>";
        }
        addLabel("<table cellspacing=3>" + rows + "</table>");
    }

    void operator()(const SplitBars& split)
    {
        constexpr std::size_t kMostBars = 256;
        auto* grid = new QGridLayout;
        grid->setColumnStretch(1, 1);
        m_column->addLayout(grid);
        for (const SplitBars::Bar& bar : std::span(split.bars).first(std::min(split.bars.size(), kMostBars))) {
            std::vector<SplitBar::Part> parts;
            for (const SplitBars::Part& part : bar.parts) {
                const QString time = bar.name.empty() ? QString() : timeText(part.micros) + ", ";
                parts.push_back(
                    {part.share, colorOf(part.activity), toQt(part.title) + " " + time + percentText(part.share, 0)});
            }
            const int line = grid->rowCount();
            grid->addWidget(new SplitBar(std::move(parts)), line, 1);
            if (!bar.name.empty()) {
                auto* label = new QLabel("<qt>" + shown(bar.name, 34).toHtmlEscaped());
                label->setToolTip(tooltipFor(shown(bar.name)));
                grid->addWidget(label, line, 0);
            }
        }
        if (split.bars.size() > kMostBars)
            addLabel(muted(tr("And %1 more; a text export lists all.").arg(split.bars.size() - kMostBars)));

        const SplitBars::Bar& first = split.bars.front();
        QString legend;
        for (const SplitBars::Part& part : first.parts)
            legend +=
                legendEntry(colorOf(part.activity),
                            muted(html(part.title)) + (first.name.empty() ? " " + timeText(part.micros) : QString()));
        addLabel(legend);
    }

    void operator()(const StepChart& steps)
    {
        std::vector<BarChart::Bar> bars;
        for (const StepTime& step : steps.steps)
            bars.push_back({step.wallMicros, step.isOutlier, step.id == steps.chosen, !step.isSteady});
        auto* chart = new BarChart(std::move(bars), [steps](int position) {
            const StepTime& step = steps.steps[static_cast<std::size_t>(position)];
            return BarChart::Caption{tr("Step %1").arg(step.number), timeText(step.wallMicros)};
        });
        chart->setAccessibleName(tr("Step times. Choose a step."));
        // A second click on the chosen step goes back to all of them.
        connect(chart, &BarChart::chosen, this, [this, steps](int position) {
            const StepId step = steps.steps[static_cast<std::size_t>(position)].id;
            m_workspace.chooseStep(step == steps.chosen ? StepId() : step);
        });
        m_column->addWidget(chart);
    }

    void operator()(const CommandToCopy& command)
    {
        auto* field = new QLineEdit(toQt(command.text));
        field->setObjectName("commandToCopy");
        field->setAccessibleName(tr("Command to copy"));
        field->setReadOnly(true);
        field->setCursorPosition(0);
        m_column->addWidget(field);
    }

    void operator()(const FindingCard& card)
    {
        const Finding& finding = *card.finding;
        QString place = card.place.empty() ? QString() : tr("In %1. ").arg("<b>" + html(card.place, 200) + "</b>");
        if (!finding.place.source.empty())
            place += "<br><code>&nbsp;&nbsp;" + html(finding.place.source, 200) + "</code><br>";
        QLabel* label = addLabel(richTextOf({finding.title, Phrase::Emphasis::Strong, finding.link}, 160) + "&nbsp; " +
                                 muted(html(card.stake)) + "<br>" + place + html(finding.evidence, kMostInSentence) +
                                 " " + muted(html(finding.advice, kMostInSentence)));
        QPalette tint;
        tint.setColor(QPalette::Base, colors::tinted(colors::warning(), 0.1));
        label->setObjectName("finding");
        label->setPalette(tint);
        label->setBackgroundRole(QPalette::Base);
        label->setAutoFillBackground(true);
        label->setMargin(8);
    }

private:
    static constexpr int kMostInSentence = 600;

    static QColor colorOf(Activity activity)
    {
        constexpr auto kHues = std::to_array({210, 290, 40, 170, 110, 65, 0});
        return activity == Activity::Waiting ? colors::neutralFill()
                                             : colors::fill(kHues[static_cast<std::size_t>(activity)]);
    }

    static QString emphasised(const QString& richText, Phrase::Emphasis emphasis)
    {
        switch (emphasis) {
        case Phrase::Emphasis::Strong:
            return "<b>" + richText + "</b>";
        case Phrase::Emphasis::Muted:
            return muted(richText);
        case Phrase::Emphasis::Worse:
            return colored(richText, colors::worse());
        case Phrase::Emphasis::Better:
            return colored(richText, colors::better());
        case Phrase::Emphasis::Warning:
            return colored(richText, colors::warning());
        case Phrase::Emphasis::None:
            break;
        }
        return richText;
    }

    QString richTextOf(const Phrase& phrase, int mostCharacters)
    {
        QString richText = emphasised(html(phrase.text, mostCharacters), phrase.emphasis);
        if (const auto* link = std::get_if<Link>(&phrase.target))
            m_actions.emplace_back([workspace = &m_workspace, link = *link] { workspace->follow(link); });
        else if (const auto* time = std::get_if<Interval>(&phrase.target))
            m_actions.emplace_back([workspace = &m_workspace, time = *time] { workspace->revealTime(time); });
        else
            return richText;
        return linked(richText, QString::number(m_actions.size() - 1));
    }

    QLabel* addLabel(const QString& richText)
    {
        auto* label = new QLabel;
        label->setObjectName(std::exchange(m_nextName, {}));
        label->setTextFormat(Qt::RichText);
        label->setText(richText);
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        label->setWordWrap(true);
        label->setAlignment(Qt::AlignTop);
        label->setTextInteractionFlags(richText.contains("<a href") ? Qt::TextBrowserInteraction
                                                                    : Qt::TextSelectableByMouse);
        // A link runs its action later, since following it may replace the sheet.
        connect(label, &QLabel::linkActivated, this, [this](const QString& number) {
            QMetaObject::invokeMethod(&m_workspace, m_actions.at(number.toULong()), Qt::QueuedConnection);
        });
        m_column->addWidget(label);
        return label;
    }

    void beginColumns()
    {
        auto* both = new QHBoxLayout;
        both->setSpacing(36);
        m_page->addLayout(both);
        for (QVBoxLayout** side : {&m_left, &m_right}) {
            both->addLayout(*side = new QVBoxLayout, 1);
            (*side)->setSpacing(m_page->spacing());
        }
    }

    void endColumns()
    {
        for (QVBoxLayout** side : {&m_left, &m_right}) {
            if (*side != nullptr)
                std::exchange(*side, nullptr)->addStretch(1);
        }
    }

    void addSection(const Section& section)
    {
        if (section.column == Section::Column::Both)
            endColumns();
        else if (m_left == nullptr)
            beginColumns();
        const std::array columns{m_page, m_left, m_right};
        m_column = columns[static_cast<std::size_t>(section.column)];

        const bool isHeadline = section.heading == Section::Heading::Headline;
        if (!isHeadline)
            m_column->addSpacing(section.title.empty() ? 4 : 12);
        if (!section.title.empty()) {
            addLabel(QString("<span style='font-weight:600; font-size:%1'>").arg(isHeadline ? "x-large" : "large") +
                     html(section.title) + "</span>")
                ->setObjectName(toQt(section.id) + "Title");
        }
        m_nextName = toQt(section.id);
        for (const Section::Block& block : section.blocks)
            std::visit(*this, block);
    }

    Workspace& m_workspace;
    QVBoxLayout* m_page;
    /// `m_left` and `m_right` are the two columns at the end of the page. They are null while the page ends in one
    /// column.
    QVBoxLayout* m_left = nullptr;
    QVBoxLayout* m_right = nullptr;
    /// The current section goes in this layout, which is `m_page`, `m_left` or `m_right`.
    QVBoxLayout* m_column = nullptr;
    /// Holds the object name for the next label. The first label of a section's blocks is named by the section's id.
    QString m_nextName;
    std::vector<std::function<void()>> m_actions;
};

} // namespace

QWidget* newSummarySheet(Workspace& workspace, const Summary& summary)
{
    return new Sheet(workspace, summary);
}

} // namespace opscope

#include "views/summary/summary_sheet.h"

#include "base/units.h"
#include "diagnosis/sections.h"
#include "views/summary/finding_row.h"
#include "widgets/charts.h"
#include "widgets/labels.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QBoxLayout>
#include <QGridLayout>
#include <QLineEdit>

namespace opscope {
namespace {

/// Renders the summary's sections as widgets, in a main column and a side column. In a narrow window the side column
/// goes below.
class Sheet : public QWidget {
public:
    Sheet(Workspace& workspace, const Summary& summary)
        : m_workspace(workspace), m_columns(new QBoxLayout(QBoxLayout::LeftToRight, this)), m_side(new QWidget),
          m_divider(newRule(Qt::Vertical))
    {
        using enum Section::Place;
        putOnBackground(this);
        auto* main = new QWidget;
        m_columns->setContentsMargins(0, 0, 0, 0);
        m_columns->setSpacing(0);
        m_columns->setSizeConstraint(QLayout::SetNoConstraint);
        m_columns->addWidget(main, 1);
        m_columns->addWidget(m_divider);
        m_columns->addWidget(m_side);

        const std::vector<Section> sections = sectionsOf(summary);
        beginColumn(main);
        addSections(sections, Main);
        addHeading(kBackgroundTitle, TextStyle::Strong);
        addSections(sections, Background);
        m_column->addStretch(1);
        beginColumn(m_side);
        addSections(sections, Side);
        m_side->setHidden(m_column->isEmpty());
        m_column->addStretch(1);
    }

    QSize minimumSizeHint() const override { return {0, 0}; }

    void operator()(const Paragraph& paragraph)
    {
        QString richText;
        for (const Phrase& phrase : paragraph)
            richText += richTextOf(phrase, kMostInSentence);
        const bool isAside = paragraph.size() == 1 && paragraph[0].emphasis == Phrase::Emphasis::Muted;
        addLabel("<span style='white-space:pre-wrap'>" + richText + "</span>",
                 isAside ? TextStyle::Small : TextStyle::Body);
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

    void operator()(const KeyFigures& key)
    {
        m_column->addSpacing(kTightPx);
        m_column->addWidget(newKeyFigures(key.figures, 2 * kLoosePx));
        m_column->addSpacing(kTightPx);
    }

    void operator()(const Ranking& ranking)
    {
        std::vector<RankedBar> bars;
        for (const Ranking::Entry& entry : ranking.entries) {
            QColor color = entry.hue ? colors::of(*entry.hue) : colors::amount();
            if (ranking.isOfChanges)
                color = entry.micros > 0 ? colors::worse() : colors::better();
            bars.push_back({shown(entry.name.shown()), shown(entry.name.text), ranking.barOf(entry), color,
                            toQt(ranking.figureOf(entry)), actionOf(entry.name)});
        }
        m_column->addWidget(newRankedBars(bars));
    }

    void operator()(const SplitBars& split)
    {
        constexpr std::size_t kMostBars = 16;
        if (split.bars.front().name.empty())
            return m_column->addWidget(newBar(split.bars.front(), SplitBar::Size::Full));

        auto* grid = new QGridLayout;
        grid->setVerticalSpacing(2);
        grid->setColumnStretch(1, 1);
        m_column->addLayout(grid);
        for (int line = 0;
             const SplitBars::Bar& bar : std::span(split.bars).first(std::min(split.bars.size(), kMostBars))) {
            SplitBar* drawn = newBar(bar, SplitBar::Size::Slim);
            drawn->showTrough();
            const SplitBars::Part& last = bar.parts.back();
            grid->addWidget(newPlainLabel(shown(bar.name, 18)), line, 0);
            grid->addWidget(drawn, line, 1);
            grid->addWidget(newPlainLabel(percentText(last.share, 0) + " " + toQt(last.title)), line++, 2,
                            Qt::AlignRight);
        }
        QString legend;
        for (const SplitBars::Part& part : split.bars.front().parts)
            legend += legendEntry(colors::of(hueOf(part.activity)), muted(html(part.title)));
        if (split.bars.size() > kMostBars)
            legend += muted(tr("And %1 more; a text export lists all.").arg(split.bars.size() - kMostBars));
        addLabel(legend, TextStyle::Small);
    }

    void operator()(const StepChart& steps)
    {
        std::vector<BarChart::Bar> bars;
        for (const StepTime& step : steps.steps)
            bars.push_back({step.wallMicros, step.isOutlier, step.id == steps.chosen, !step.isSteady});
        auto* chart = new BarChart(std::move(bars), [steps](int position) {
            const StepTime& step = steps.steps[static_cast<std::size_t>(position)];
            return BarChart::Caption{tr("Step %1").arg(step.number), roundTimeText(step.wallMicros)};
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
        if (!std::exchange(m_hasFindings, true))
            m_column->addWidget(newRule());
        m_column->addWidget(newFindingRow(card, actionOf({.target = card.finding->link})));
        m_column->addWidget(newRule());
    }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override
    {
        const int digitPx = fontMetrics().horizontalAdvance('0');
        const bool isWide = width() >= 135 * digitPx;
        const int sidePx = std::clamp(width() * 3 / 10, 46 * digitPx, 70 * digitPx);
        m_columns->setDirection(isWide ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
        m_divider->setVisible(isWide && !m_side->isHidden());
        m_side->setMinimumWidth(isWide ? sidePx : 0);
        m_side->setMaximumWidth(isWide ? sidePx : 70 * digitPx);
    }

private:
    static constexpr int kMostInSentence = 600;

    static SplitBar* newBar(const SplitBars::Bar& bar, SplitBar::Size size)
    {
        std::vector<SplitBar::Part> parts;
        parts.reserve(bar.parts.size());
        for (const SplitBars::Part& part : bar.parts)
            parts.push_back(
                {part.share, colors::of(hueOf(part.activity)), toQt(part.title) + " " + roundTimeText(part.micros)});
        return new SplitBar(std::move(parts), size);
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

    /// Returns what a click on the phrase does, or an empty function. That runs later, since it may replace the sheet.
    std::function<void()> actionOf(const Phrase& phrase) const
    {
        std::function<void()> action;
        if (const auto* link = std::get_if<Link>(&phrase.target))
            action = [workspace = &m_workspace, link = *link] { workspace->follow(link); };
        else if (const auto* time = std::get_if<Interval>(&phrase.target))
            action = [workspace = &m_workspace, time = *time] { Q_EMIT workspace->timeRequested(time); };
        else
            return {};
        return
            [workspace = &m_workspace, action] { QMetaObject::invokeMethod(workspace, action, Qt::QueuedConnection); };
    }

    QString richTextOf(const Phrase& phrase, int mostCharacters)
    {
        QString richText = emphasised(html(phrase.shown(), mostCharacters), phrase.emphasis);
        std::function<void()> action = actionOf(phrase);
        if (!action)
            return richText;
        m_actions.push_back(std::move(action));
        return linked(richText, QString::number(m_actions.size() - 1));
    }

    QLabel* addLabel(const QString& richText, TextStyle style = TextStyle::Body)
    {
        QLabel* label = newWrappingLabel(richText, style);
        label->setObjectName(std::exchange(m_nextName, {}));
        connect(label, &QLabel::linkActivated, this,
                [this](const QString& number) { m_actions.at(number.toULong())(); });
        m_column->addWidget(label);
        return label;
    }

    QLabel* addHeading(std::string_view title, TextStyle style)
    {
        if (!m_column->isEmpty())
            m_column->addSpacing(kSnugPx);
        return addLabel(html(title), style);
    }

    void beginColumn(QWidget* column)
    {
        m_column = new QVBoxLayout(column);
        m_column->setContentsMargins(kMarginOfPagePx, kLoosePx, kMarginOfPagePx, kLoosePx);
        m_column->setSpacing(kSnugPx - 2);
    }

    void addSections(const std::vector<Section>& sections, Section::Place place)
    {
        for (const Section& section : sections) {
            if (section.place != place)
                continue;
            const bool isHeadline = section.heading == Section::Heading::Headline;
            if (!section.title.empty())
                addHeading(section.title, isHeadline ? TextStyle::Headline : TextStyle::Strong)
                    ->setObjectName(toQt(section.id) + "Title");
            m_nextName = toQt(section.id);
            for (const Section::Block& block : section.blocks)
                std::visit(*this, block);
        }
    }

    Workspace& m_workspace;
    QBoxLayout* m_columns;
    QWidget* m_side;
    QWidget* m_divider;
    /// The current section goes in this layout.
    QVBoxLayout* m_column = nullptr;
    /// Holds the object name for the next label. The first label of a section's blocks is named by the section's id.
    QString m_nextName;
    bool m_hasFindings = false;
    std::vector<std::function<void()>> m_actions;
};

} // namespace

QWidget* newSummarySheet(Workspace& workspace, const Summary& summary)
{
    return new Sheet(workspace, summary);
}

} // namespace opscope

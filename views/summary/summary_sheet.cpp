#include "views/summary/summary_sheet.h"

#include "base/units.h"
#include "diagnosis/summary_wording.h"
#include "widgets/charts.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QBoxLayout>
#include <QGridLayout>
#include <QLabel>

namespace opscope {
namespace {

/// Links run their action later, since following one may replace the sheet.
class Sheet : public QWidget {
public:
    Sheet(Workspace& workspace, const Summary& summary)
        : m_workspace(workspace), m_summary(summary), m_profile(summary.profile())
    {
        setBackgroundRole(QPalette::Base);
        setAutoFillBackground(true);
        auto* page = new QVBoxLayout(this);
        page->setContentsMargins(24, 16, 24, 16);
        m_column = page;
        addComparison();
        addVerdict();
        addOverview();
        auto* columns = new QHBoxLayout;
        columns->setSpacing(36);
        page->addLayout(columns);
        if (m_profile.runs.size() == 0 && m_summary.peakBytes)
            addFindings();
        page->addStretch(1);
        if (m_profile.runs.size() == 0)
            return;
        columns->addLayout(m_column = new QVBoxLayout, 1);
        m_column->setSpacing(page->spacing());
        addFindings();
        addChangeInOpTime();
        const QString basis = m_summary.ranksByWall() ? tr(" by wall time") : QString();
        addRanking(tr("Top op types") + basis, m_summary.topLists().types);
        addRanking(tr("Top scopes") + basis, m_summary.topLists().scopes);
        addRanking(tr("Top source lines") + basis, m_summary.topLists().lines);
        m_column->addStretch(1);
        columns->addLayout(m_column = new QVBoxLayout, 1);
        m_column->setSpacing(page->spacing());
        addSteps();
        addWallTime();
        addUtilisation();
        addGaps();
        m_column->addStretch(1);
    }

private:
    QString link(const QString& richText, std::function<void()> action)
    {
        m_actions.push_back(std::move(action));
        return linked(richText, QString::number(m_actions.size() - 1));
    }
    QString link(const QString& richText, const Link& target)
    {
        return link(richText, [workspace = &m_workspace, target] { workspace->follow(target); });
    }

    QLabel* add(const QString& richText)
    {
        auto* label = new QLabel;
        label->setTextFormat(Qt::RichText);
        label->setText(richText);
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        label->setWordWrap(true);
        label->setAlignment(Qt::AlignTop);
        label->setTextInteractionFlags(richText.contains("<a href") ? Qt::TextBrowserInteraction
                                                                    : Qt::TextSelectableByMouse);
        connect(label, &QLabel::linkActivated, this, [this](const QString& number) {
            QMetaObject::invokeMethod(&m_workspace, m_actions.at(number.toULong()), Qt::QueuedConnection);
        });
        m_column->addWidget(label);
        return label;
    }

    void addHeading(const QString& title)
    {
        m_column->addSpacing(12);
        add("<span style='font-size:large; font-weight:600'>" + title + "</span>");
    }

    /// The three activities that an accelerator's own bar has too get the colours that they have there.
    static QColor colorOf(Activity activity)
    {
        constexpr auto kHues = std::to_array({210, 290, 40, 170, 110, 65, 0});
        return activity == Activity::Waiting ? colors::neutralFill()
                                             : colors::fill(kHues[static_cast<std::size_t>(activity)]);
    }

    static QString inkedBy(double worsening, const QString& richText)
    {
        return worsening == 0 ? richText : colored(richText, worsening > 0 ? colors::worse() : colors::better());
    }

    /// Both sides' headline figures, beside the rows that explain the change in wall time.
    void addComparison()
    {
        if (!m_summary.change || m_profile.runs.size() == 0)
            return;
        add("<span style='font-size:x-large; font-weight:600'>" + html(describeWallChange(m_summary)) + "</span>");
        QBoxLayout* page = m_column;
        auto* columns = new QHBoxLayout;
        columns->setSpacing(36);
        page->addLayout(columns);
        const auto startColumn = [&] {
            columns->addLayout(m_column = new QVBoxLayout, 1);
            m_column->setSpacing(page->spacing());
        };

        startColumn();
        const auto cell = [](const QString& richText) {
            return "<td align=right style='padding-left:18px; white-space:nowrap'>" + richText + "</td>";
        };
        QString rows = "<tr><td></td>" + cell(muted(tr("Baseline"))) + cell(muted(tr("This run"))) +
                       cell(muted(tr("Change"))) + "</tr>";
        for (const ComparedFigure& figure : m_summary.sides.figures) {
            rows += "<tr><td>" + toQt(figure.title) + "</td>" + cell(toQt(figure.describe(figure.before))) +
                    cell("<b>" + toQt(figure.describe(figure.now)) + "</b>") +
                    cell(inkedBy(figure.worsening(), toQt(figure.describeChange()))) + "</tr>";
        }
        m_column->addSpacing(12);
        add("<table cellspacing=3>" + rows + "</table>")->setObjectName("sideBySide");
        m_column->addStretch(1);

        startColumn();
        constexpr std::size_t kMostRows = 3;
        for (const auto& [title, list] : wallChangeLists(m_summary)) {
            rows.clear();
            for (const Ranked& entry : std::span(*list).first(std::min(list->size(), kMostRows)))
                rows += "<tr><td align=right width=76 style='white-space:nowrap'>" +
                        inkedBy(entry.micros, toQt(units::signedTime(entry.micros))) +
                        "</td><td style='padding-left:12px'>" + link(html(entry.name, 70), entry.link) + "</td></tr>";
            add(muted(html(title)) + "<table>" + rows + "</table>")->setObjectName("wallChanges");
        }
        m_column->addStretch(1);
        m_column = page;
        m_column->addSpacing(12);
    }

    void addVerdict()
    {
        if (m_profile.runs.size() == 0)
            return;
        const QString size = m_summary.change ? "large" : "x-large";
        add("<span style='font-weight:600; font-size:" + size + "'>" + html(describeVerdict(m_summary)) + "</span>")
            ->setObjectName("verdict");
        if (m_summary.wall == 0)
            return;

        std::vector<SplitBar::Part> parts;
        QString legend;
        for (const ActivityName& name : kActivities) {
            const double micros = m_summary.split[name.activity];
            if (micros <= 0)
                continue;
            const double share = micros / m_summary.perStep(m_summary.wall);
            const QString title = toQt(titleOf(name, m_profile));
            parts.push_back({share, colorOf(name.activity), title + " " + percentText(share, 0)});
            legend += legendEntry(colorOf(name.activity), muted(title) + " " + timeText(micros));
        }
        m_column->addWidget(new SplitBar(std::move(parts)));
        add(legend);
        m_column->addSpacing(4);
    }

    void addOverview()
    {
        QStringList devices;
        for (const std::string& name : m_summary.deviceNames())
            devices += shown(name, 60).toHtmlEscaped();
        if (devices.size() > 8)
            devices = devices.mid(0, 8) << tr("and %1 more").arg(devices.size() - 8);
        add(QString("<b>%1</b>&nbsp;&nbsp;&nbsp;%2")
                .arg(html(m_profile.producer),
                     muted(tr("%1, %2, on %3")
                               .arg(countedText(std::ssize(m_profile.ops), "op"),
                                    countedText(std::ssize(m_profile.steps), "step"),
                                    devices.isEmpty() ? tr("no recorded device") : devices.join(", ")))));
        const auto figure = [](const QString& title, const QString& value) {
            return muted(title) + "&nbsp;<b>" + value + "</b>&nbsp;&nbsp;&nbsp;&nbsp; ";
        };
        if (m_profile.runs.size() > 0) {
            add(figure(tr("Wall time"), timeText(m_summary.perStep(m_summary.wall))) +
                figure(tr("CPU time"), toQt(timeIfRecorded(m_summary.cpuMicros))) +
                figure(tr("Accelerator time"), toQt(timeIfRecorded(m_summary.acceleratorMicros))) +
                muted("(" + html(m_summary.period) + ")"));
        }
        if (m_summary.peakBytes)
            add(figure(tr("Peak memory"), link(html(describePeak(m_summary)), Link{&kMemoryView})));
        const std::vector<std::string> notes = m_profile.notes.texts();
        for (std::size_t i = 0; i < std::min<std::size_t>(notes.size(), 6); ++i)
            add(colored(tr("Note:"), colors::warning()) + " " + html(notes[i], 600));
    }

    static QString row(const QString& first, const QString& second, const QString& rest)
    {
        return "<tr><td align=right width=76 style='white-space:nowrap'>" + first +
               "</td><td align=right width=56 style='white-space:nowrap'>" + muted(second) +
               "</td><td style='padding-left:12px'>" + rest + "</td></tr>";
    }

    void addChangeInOpTime()
    {
        if (!m_summary.change)
            return;
        addHeading(tr("Change in op time"));
        add(html(describeChange(m_summary)));
        QString rows;
        for (const Ranked& scope : m_summary.changedScopes)
            rows += row(toQt(units::signedTime(scope.micros)), percentText(scope.share),
                        link(html(scope.name, 160), scope.link));
        if (!rows.isEmpty())
            add("<table>" + rows + "</table>");
    }

    void addFindings()
    {
        addHeading(tr("Findings"));
        if (m_summary.findings.empty())
            add(muted(tr("None of the checks found a problem.")));
        for (const Finding& finding : m_summary.findings) {
            const QString place =
                finding.frame.empty() ? QString() : tr("In %1. ").arg("<b>" + html(finding.frame, 120) + "</b>");
            QLabel* card = add(link("<b>" + html(finding.title, 160) + "</b>", finding.link) + "&nbsp; " +
                               muted((finding.bytesAtStake ? QString("%1") : tr("saves %1"))
                                         .arg(toQt(describeStake(m_summary, finding)))) +
                               "<br>" + place + html(finding.evidence, 600) + " " + muted(html(finding.advice)));
            QPalette tint;
            tint.setColor(QPalette::Base, colors::tinted(colors::warning(), 0.1));
            card->setObjectName("finding");
            card->setPalette(tint);
            card->setBackgroundRole(QPalette::Base);
            card->setAutoFillBackground(true);
            card->setMargin(8);
        }
        if (predictsSavings(m_summary))
            add(muted(html(describePredictionLimits(m_profile))));
    }

    void addRanking(const QString& title, const std::vector<Ranked>& list)
    {
        addHeading(title);
        QString rows;
        for (const Ranked& entry : list) {
            const QString name = html(entry.name, 110);
            rows += row(timeText(entry.micros), percentText(entry.share),
                        entry.link.words.empty() ? name : link(name, entry.link));
        }
        add(rows.isEmpty() ? muted(toQt(kNotRecorded)) : "<table>" + rows + "</table>");
    }

    void addSteps()
    {
        addHeading(tr("Step times"));
        if (m_summary.steps.empty()) {
            add(muted(toQt(kNotRecorded)));
            return;
        }
        const StepChoice chosen = m_workspace.options().step;
        std::vector<BarChart::Bar> bars;
        QStringList outliers;
        for (const StepTime& step : m_summary.steps) {
            bars.push_back({step.wallMicros, step.isOutlier, chosen == StepChoice{StepChoice::Kind::One, step.number}});
            if (step.isOutlier && outliers.size() < 8)
                outliers += QString::number(step.number);
        }
        auto* chart = new BarChart(std::move(bars), [this](int position) {
            const StepTime& step = m_summary.steps[static_cast<std::size_t>(position)];
            return BarChart::Caption{tr("Step %1").arg(step.number), timeText(step.wallMicros)};
        });
        chart->setAccessibleName(tr("Step times. Choose a step."));
        connect(chart, &BarChart::chosen, this, [this, chosen](int position) {
            const std::int64_t number = m_summary.steps[static_cast<std::size_t>(position)].number;
            m_workspace.change(
                {"-step", chosen == StepChoice{StepChoice::Kind::One, number} ? "default" : std::to_string(number)});
        });
        m_column->addWidget(chart);
        for (const StepsOfKind& steps : m_summary.stepKinds)
            add(html(describe(steps)));
        add(muted(html(describeSteps(m_summary))));
        if (!outliers.isEmpty())
            add(muted(tr("Marked as outliers, which skew the mean: step %1. Click a step to look at it alone.")
                          .arg(outliers.join(", "))));
    }

    void addWallTime()
    {
        constexpr std::size_t kMostBars = 256;
        addHeading(m_summary.accelerators.empty() ? tr("Busy time of host lanes") : tr("Wall time of accelerators"));
        auto* grid = new QGridLayout;
        grid->setColumnStretch(1, 1);
        m_column->addLayout(grid);
        const auto addBar = [&](std::string_view name, std::vector<SplitBar::Part> parts) {
            auto* label = new QLabel("<qt>" + shown(name, 34).toHtmlEscaped());
            label->setToolTip(tooltipFor(shown(name)));
            const int line = grid->rowCount();
            grid->addWidget(label, line, 0);
            grid->addWidget(new SplitBar(std::move(parts)), line, 1);
        };
        const auto part = [&](const QString& title, double micros, double share, const QColor& color) {
            return SplitBar::Part{share, color, title + " " + timeText(micros) + ", " + percentText(share)};
        };
        const std::array<std::pair<QString, QColor>, 4> kinds{{{tr("compute"), colorOf(Activity::DeviceCompute)},
                                                               {tr("copies"), colorOf(Activity::Copy)},
                                                               {tr("communication"), colorOf(Activity::Communication)},
                                                               {tr("idle"), colors::neutralFill()}}};
        const std::size_t drawn = std::min(m_summary.accelerators.size(), kMostBars);
        for (const AcceleratorUse& use : std::span(m_summary.accelerators).first(drawn)) {
            std::vector<SplitBar::Part> parts;
            for (const Ticks ticks : {use.compute, use.copies, use.communication, use.idle})
                parts.push_back(part(kinds[parts.size()].first, use.microsPerStep(m_profile, ticks), use.share(ticks),
                                     kinds[parts.size()].second));
            addBar(m_profile.strings[use.name], parts);
        }
        for (const LaneUse& use : listedLanes(m_summary))
            addBar(m_summary.laneName(use.lane),
                   {part(tr("busy"), m_summary.perStep(use.busy), m_summary.shareOfWall(use.busy), colors::fill(210))});
        if (const std::string others = describeOtherLanes(m_summary); !others.empty())
            add(muted(html(others)));
        if (drawn < m_summary.accelerators.size())
            add(muted(tr("And %1 more; a text export lists all.").arg(m_summary.accelerators.size() - drawn)));
        QString legend;
        for (const auto& kind : kinds)
            legend += legendEntry(kind.second, muted(kind.first));
        if (!m_summary.accelerators.empty())
            add(legend);
        if (!m_summary.slowestRank.empty())
            add(tr("The others wait for <b>%1</b>: %2.")
                    .arg(link(html(m_summary.slowestRank), Link{&kRanksView}), html(m_summary.straggler->evidence())));
    }

    void addUtilisation()
    {
        if (m_summary.accelerators.empty())
            return;
        addHeading(tr("Utilisation"));
        QString words = html(describeUtilisation(m_summary), 600);
        if (sumOf(m_summary.utilisation).flops > 0)
            words += " " + link(tr("Show the roofline"), Link{&kOpView, {"-roofline", "true"}});
        add(words)->setObjectName("utilisation");
    }

    void addGaps()
    {
        if (m_summary.longestGaps.empty())
            return;
        addHeading(tr("Longest idle gaps"));
        QString rows;
        for (const ExplainedGap& gap : m_summary.longestGaps) {
            const auto show = [workspace = &m_workspace, span = gap.time] { workspace->revealTime(span); };
            rows += row(link(timeText(m_profile.micros(gap.time.length())), show),
                        shown(m_profile.strings[gap.accelerator], 1000).section('/', -1).toHtmlEscaped(),
                        html(hostActivity(m_profile, gap), 90) +
                            (!gap.frame ? QString() : " " + muted(html(frameLabel(m_profile, gap.frame), 90))));
        }
        add("<table>" + rows + "</table>");
        addRanking(tr("Idle time by Python frame"), m_summary.idleByFrame);
    }

    Workspace& m_workspace;
    const Summary& m_summary;
    const Profile& m_profile;
    QBoxLayout* m_column = nullptr;
    std::vector<std::function<void()>> m_actions;
};

} // namespace

QWidget* newSummarySheet(Workspace& workspace, const Summary& summary)
{
    return new Sheet(workspace, summary);
}

} // namespace opscope

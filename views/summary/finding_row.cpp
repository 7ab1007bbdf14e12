#include "views/summary/finding_row.h"

#include "widgets/charts.h"
#include "widgets/labels.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

namespace opscope {
namespace {

constexpr int kMostInFinding = 600;

QWidget* newColumn(std::initializer_list<QWidget*> parts, int widthInDigits = 0)
{
    auto* column = new QWidget;
    QVBoxLayout* layout = stackTightly(column, parts);
    layout->setSpacing(kTightPx);
    layout->addStretch();
    if (widthInDigits > 0)
        column->setFixedWidth(widthInDigits * column->fontMetrics().horizontalAdvance('0'));
    return column;
}

QWidget* newSaving(const FindingCard& card)
{
    QLabel* figure = newPlainLabel(toQt(card.saving.value), TextStyle::Figure);
    figure->setObjectName("saving");
    QPalette ink;
    ink.setColor(QPalette::Text, card.finding->bytesAtStake ? colors::text() : colors::better());
    figure->setPalette(ink);
    return newColumn({figure, newPlainLabel(toQt(card.saving.caption), TextStyle::Small, QPalette::PlaceholderText)},
                     15);
}

QWidget* newChange(const FindingCard& card, const std::function<void()>& showEvidence)
{
    const Finding& finding = *card.finding;
    QLabel* title = newWrappingLabel(html(finding.title, 160), TextStyle::Strong);
    title->setObjectName("findingTitle");

    QString where = linked(html(finding.place.frame, 200), "place");
    if (!finding.place.libraryFrame.empty())
        where += muted(tr(", which calls ")) + html(finding.place.libraryFrame, 200);
    // A long line of source gets a line of its own, so that it does not wrap in the middle.
    constexpr std::size_t kLongestOnOneLine = 64;
    const std::size_t length =
        finding.place.frame.size() + finding.place.libraryFrame.size() + finding.place.source.size();
    if (!finding.place.source.empty())
        where += QString("%1<span style='font-family:monospace; font-size:%2pt; background:%3'>&nbsp;%4&nbsp;</span>")
                     .arg(length > kLongestOnOneLine ? "<br>" : "&nbsp; ",
                          QString::number(fontOf(TextStyle::Small).pointSizeF()), colors::panel().name(),
                          html(finding.place.source, 200));
    QLabel* place = newWrappingLabel(where);
    place->setObjectName("findingPlace");
    QObject::connect(place, &QLabel::linkActivated, place, showEvidence);

    QWidget* column = newColumn({title, place, newWrappingLabel(html(finding.advice, kMostInFinding)),
                                 newWrappingLabel(muted(html(finding.evidence, kMostInFinding)), TextStyle::Small)});
    place->setHidden(finding.place.frame.empty());
    return column;
}

QWidget* newOutcome(const FindingCard& card, const std::function<void()>& showEvidence)
{
    QLabel* words = newWrappingLabel(muted(html(card.outcome.caption)) + " <b>" +
                                     html(card.outcome.value).replace(' ', "&nbsp;") + "</b>");
    words->setToolTip(tooltipFor(toQt(card.stake)));
    auto* bar = new SplitBar({{card.remainingShare, colors::amount()}}, SplitBar::Size::Slim);
    bar->showTrough();
    auto* link = new LinkButton(tr("Show evidence"));
    link->setObjectName("showEvidence");
    link->setAccessibleDescription(toQt(card.finding->title));
    QObject::connect(link, &QAbstractButton::clicked, link, showEvidence);

    QWidget* column = newColumn({words, bar, link}, 25);
    for (QWidget* ofTime : {static_cast<QWidget*>(words), static_cast<QWidget*>(bar)})
        ofTime->setHidden(card.outcome.value.empty());
    return column;
}

} // namespace

QWidget* newFindingRow(const FindingCard& card, const std::function<void()>& showEvidence)
{
    auto* row = new QWidget;
    row->setObjectName("finding");
    auto* columns = new QHBoxLayout(row);
    columns->setContentsMargins(0, 0, 0, 0);
    columns->setSpacing(kSnugPx);
    columns->addWidget(newSaving(card));
    columns->addWidget(newChange(card, showEvidence), 1);
    columns->addSpacing(kSnugPx);
    columns->addWidget(newOutcome(card, showEvidence));
    return row;
}

} // namespace opscope

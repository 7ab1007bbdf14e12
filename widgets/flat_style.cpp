#include "widgets/flat_style.h"

#include "widgets/metrics.h"
#include "widgets/theme.h"

#include <QComboBox>
#include <QPainter>
#include <QStyleOption>

namespace opscope {
namespace {

constexpr int kChevronRoomPx = 14;

bool has(const QStyleOption& option, QStyle::StateFlag flag)
{
    return option.state.testFlag(flag);
}

bool hasKeyboardFocus(const QStyleOption& option)
{
    return has(option, QStyle::State_HasFocus) && has(option, QStyle::State_KeyboardFocusChange);
}

void paintRounded(QPainter& painter, const QRectF& box, const QBrush& fill, const QColor& outline, double radiusPx)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(fill);
    painter.setPen(outline);
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), radiusPx, radiusPx);
    painter.restore();
}

/// Paints the box of a button or a field.
void paintBox(QPainter& painter, const QStyleOption& option, QPalette::ColorRole role, bool showsFocus)
{
    const bool isEnabled = has(option, QStyle::State_Enabled);
    const bool isButton = role == QPalette::Button;
    QColor fill = isEnabled ? option.palette.color(role) : colors::panel();
    if (isButton && (has(option, QStyle::State_Sunken) || has(option, QStyle::State_On)))
        fill = option.palette.color(QPalette::Highlight);
    const double strength = isEnabled ? (has(option, QStyle::State_MouseOver) ? 0.45 : 0.24) : 0.13;
    paintRounded(painter, option.rect, fill, showsFocus ? colors::accent() : colors::tinted(colors::text(), strength),
                 kCornerPx);
}

void paintStroke(QPainter& painter, const QPolygonF& points, const QColor& color)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(color, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(points);
    painter.restore();
}

/// Paints a chevron that points down, after it has been turned clockwise by `degrees`.
void paintChevron(QPainter& painter, QPointF centre, double degrees)
{
    const QPolygonF down({{-3.2, -1.6}, {0, 1.6}, {3.2, -1.6}});
    paintStroke(painter, QTransform().translate(centre.x(), centre.y()).rotate(degrees).map(down), colors::mutedText());
}

void paintCheckBox(QPainter& painter, const QStyleOption& option)
{
    const bool isOn = has(option, QStyle::State_On);
    const QColor ink = has(option, QStyle::State_Enabled) ? colors::accent() : colors::neutralFill();
    paintRounded(painter, option.rect, isOn ? ink : colors::background(), isOn ? ink : colors::mutedText(), 3);
    if (isOn)
        paintStroke(painter, QPolygonF({{-3.2, 0.2}, {-1, 2.6}, {3.2, -2.4}}).translated(QRectF(option.rect).center()),
                    colors::background());
}

/// Paints the handle between two panes as a line.
void paintDivider(QPainter& painter, const QRect& box)
{
    painter.fillRect(box, colors::background());
    painter.fillRect(box.width() > box.height() ? QRect(box.left(), box.center().y(), box.width(), 1)
                                                : QRect(box.center().x(), box.top(), 1, box.height()),
                     colors::rule());
}

void paintTab(QPainter& painter, const QStyleOptionTab& tab)
{
    const bool isCurrent = has(tab, QStyle::State_Selected);
    painter.save();
    if (isCurrent)
        painter.fillRect(tab.rect.adjusted(kTightPx, tab.rect.height() - 2, -kTightPx, 0), colors::accent());
    painter.setFont(fontOf(isCurrent ? TextStyle::Strong : TextStyle::Body));
    painter.setPen(isCurrent || has(tab, QStyle::State_MouseOver) ? colors::text() : colors::mutedText());
    painter.drawText(tab.rect, Qt::AlignCenter, tab.text);
    if (hasKeyboardFocus(tab))
        paintFocusRing(painter, tab.rect.adjusted(0, 2, 0, -4));
    painter.restore();
}

bool hasMenu(const QStyleOption* option)
{
    const auto* button = qstyleoption_cast<const QStyleOptionToolButton*>(option);
    return button != nullptr && button->features.testFlag(QStyleOptionToolButton::HasMenu);
}

} // namespace

void paintFocusRing(QPainter& painter, const QRectF& box)
{
    paintRounded(painter, box, Qt::NoBrush, colors::accent(), kCornerPx);
}

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* data) const
{
    // A combo box gets a list that scrolls. Fusion would open it as a menu, for which it measures every entry.
    if (hint == SH_ComboBox_Popup || hint == SH_EtchDisabledText)
        return 0;
    return QProxyStyle::styleHint(hint, option, widget, data);
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const
{
    switch (metric) {
    case PM_ScrollBarExtent:
        return 11;
    case PM_SplitterWidth:
    case PM_DockWidgetSeparatorExtent:
        return 5;
    case PM_TabBarTabHSpace:
        return kMarginOfPagePx + kTightPx;
    case PM_HeaderMargin:
        return kTightPx + 2;
    default:
        return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                                  const QWidget* widget) const
{
    QSize whole = QProxyStyle::sizeFromContents(type, option, size, widget);
    const int linePx = option != nullptr ? option->fontMetrics.height() : 0;
    if (type == CT_ToolButton)
        whole.rwidth() += kSnugPx + (hasMenu(option) ? kChevronRoomPx : 0);
    if (type == CT_PushButton || type == CT_ComboBox)
        whole.rwidth() += kSnugPx;
    if (type == CT_LineEdit || type == CT_ComboBox || type == CT_PushButton || type == CT_ToolButton)
        whole.setHeight(std::max(size.height() + kTightPx, linePx + kSnugPx + kTightPx));
    if (type == CT_TabBarTab)
        whole.setHeight(linePx + kLoosePx);
    return whole;
}

QRect FlatStyle::subElementRect(SubElement element, const QStyleOption* option, const QWidget* widget) const
{
    const QRect box = QProxyStyle::subElementRect(element, option, widget);
    return element == SE_LineEditContents ? box.adjusted(kTightPx, 0, 0, 0) : box;
}

QRect FlatStyle::subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                                const QWidget* widget) const
{
    const QRect box = QProxyStyle::subControlRect(control, option, part, widget);
    return control == CC_ComboBox && part == SC_ComboBoxEditField ? box.adjusted(kTightPx, 0, 0, 0) : box;
}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const
{
    const QPointF centre = QRectF(option->rect).center();
    switch (element) {
    case PE_PanelButtonCommand:
    case PE_PanelButtonTool:
        return paintBox(*painter, *option, QPalette::Button, hasKeyboardFocus(*option));
    case PE_PanelLineEdit:
        if (const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option); frame && frame->lineWidth > 0)
            return paintBox(*painter, *option, QPalette::Base, has(*option, State_HasFocus));
        break;
    case PE_FrameFocusRect:
        if (has(*option, State_KeyboardFocusChange))
            paintFocusRing(*painter, option->rect);
        return;
    case PE_IndicatorCheckBox:
        return paintCheckBox(*painter, *option);
    case PE_IndicatorBranch:
        if (has(*option, State_Children))
            paintChevron(*painter, centre, has(*option, State_Open) ? 0 : -90);
        return;
    case PE_IndicatorHeaderArrow:
        // Qt calls a descending order `SortUp`.
        if (const auto* header = qstyleoption_cast<const QStyleOptionHeader*>(option))
            paintChevron(*painter, centre, header->sortIndicator == QStyleOptionHeader::SortUp ? 0 : 180);
        return;
    case PE_IndicatorDockWidgetResizeHandle:
        return paintDivider(*painter, option->rect);
    case PE_FrameTabBarBase:
    case PE_FrameStatusBarItem:
    case PE_PanelScrollAreaCorner:
        return;
    default:
        break;
    }
    QProxyStyle::drawPrimitive(element, option, painter, widget);
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const
{
    const QRect& box = option->rect;
    if (element == CE_HeaderSection || element == CE_HeaderEmptyArea) {
        painter->fillRect(box, colors::background());
        painter->fillRect(box.left(), box.bottom(), box.width(), 1, colors::rule());
    } else if (element == CE_Splitter) {
        paintDivider(*painter, box);
    } else if (const auto* tab = qstyleoption_cast<const QStyleOptionTab*>(option); tab && element == CE_TabBarTab) {
        paintTab(*painter, *tab);
    } else if (const auto* item = qstyleoption_cast<const QStyleOptionMenuItem*>(option);
               item && element == CE_MenuBarItem) {
        if (has(*option, State_Selected) || has(*option, State_Sunken))
            paintRounded(*painter, box, option->palette.highlight(), Qt::transparent, kCornerPx);
        drawItemText(painter, box, Qt::AlignCenter | Qt::TextShowMnemonic, option->palette, true, item->text,
                     QPalette::WindowText);
    } else if (element != CE_MenuBarEmptyArea) {
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                                   const QWidget* widget) const
{
    const QPointF chevron(option->rect.right() - kChevronRoomPx + 3, QRectF(option->rect).center().y());
    if (control == CC_ComboBox) {
        paintBox(*painter, *option, QPalette::Button, hasKeyboardFocus(*option));
        paintChevron(*painter, chevron, 0);
    } else if (control == CC_ToolButton && hasMenu(option)) {
        QStyleOptionToolButton label = *qstyleoption_cast<const QStyleOptionToolButton*>(option);
        paintBox(*painter, label, QPalette::Button, hasKeyboardFocus(label));
        label.rect.adjust(0, 0, -kChevronRoomPx, 0);
        drawControl(CE_ToolButtonLabel, &label, painter, widget);
        paintChevron(*painter, chevron, 0);
    } else if (const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option); bar && control == CC_ScrollBar) {
        painter->fillRect(option->rect, colors::background());
        const QColor handle = colors::tinted(colors::text(), has(*option, State_MouseOver) ? 0.5 : 0.3);
        if (bar->maximum > bar->minimum)
            paintRounded(*painter, subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(2, 2, -2, -2),
                         handle, handle, 3);
    } else {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
    }
}

} // namespace opscope

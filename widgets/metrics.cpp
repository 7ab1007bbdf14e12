#include "widgets/metrics.h"

#include <QApplication>
#include <QFontDatabase>
#include <QFontInfo>

namespace opscope {

QFont fontOf(TextStyle style)
{
    struct Look {
        double sizeFactor;
        bool isBold;
    };
    static constexpr auto kLooks =
        std::to_array<Look>({{1, false}, {0.92, false}, {1, true}, {1.4, true}, {1.5, true}, {0.92, false}});
    const Look& look = kLooks[static_cast<std::size_t>(style)];
    const QFont body = QApplication::font();
    QFont font = body;
    if (style == TextStyle::Code) {
        font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
        font.setStyleHint(QFont::Monospace);
    }
    font.setPointSizeF(look.sizeFactor * (body.pointSizeF() > 0 ? body.pointSizeF() : QFontInfo(body).pointSizeF()));
    if (look.isBold)
        font.setWeight(QFont::DemiBold);
    return font;
}

} // namespace opscope

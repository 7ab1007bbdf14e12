#include "widgets/icons.h"

#include "widgets/theme.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>

namespace opscope {
namespace {

/// The glyphs are drawn on a square with this side.
constexpr double kGlyphSide = 16;

std::vector<QPolygonF> strokesOf(Glyph glyph)
{
    using Line = QList<QPointF>;
    switch (glyph) {
    case Glyph::Back:
        return {Line{{13.5, 8}, {2.5, 8}}, Line{{7, 3.5}, {2.5, 8}, {7, 12.5}}};
    case Glyph::Forward:
        return {Line{{2.5, 8}, {13.5, 8}}, Line{{9, 3.5}, {13.5, 8}, {9, 12.5}}};
    case Glyph::Open:
        return {Line{{1.5, 13}, {1.5, 3}, {6, 3}, {7.5, 5}, {14.5, 5}, {14.5, 13}, {1.5, 13}}};
    case Glyph::Compare:
        return {Line{{2, 5}, {13.5, 5}}, Line{{11, 2.5}, {13.5, 5}, {11, 7.5}}, Line{{14, 11}, {2.5, 11}},
                Line{{5, 8.5}, {2.5, 11}, {5, 13.5}}};
    case Glyph::Close:
        return {Line{{4.5, 4.5}, {11.5, 11.5}}, Line{{11.5, 4.5}, {4.5, 11.5}}};
    case Glyph::Record:
        break;
    }
    return {};
}

class GlyphEngine : public QIconEngine {
public:
    explicit GlyphEngine(Glyph glyph) : m_glyph(glyph) {}

    void paint(QPainter* painter, const QRect& box, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        const QColor ink = QApplication::palette().color(
            mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::Text);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->translate(box.topLeft());
        painter->scale(box.width() / kGlyphSide, box.height() / kGlyphSide);
        painter->setPen(QPen(ink, 1.3, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        for (const QPolygonF& stroke : strokesOf(m_glyph))
            painter->drawPolyline(stroke);
        if (m_glyph == Glyph::Record) {
            painter->setPen(Qt::NoPen);
            painter->setBrush(mode == QIcon::Disabled ? ink : QColor(0xdc3a32));
            painter->drawEllipse(QPointF(8, 8), 5, 5);
        }
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

    QIconEngine* clone() const override { return new GlyphEngine(m_glyph); }

private:
    Glyph m_glyph;
};

} // namespace

QIcon iconOf(Glyph glyph)
{
    return QIcon(new GlyphEngine(glyph));
}

} // namespace opscope

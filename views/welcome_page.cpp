#include "views/welcome_page.h"

#include "widgets/icons.h"
#include "widgets/labels.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QPainter>
#include <QPushButton>
#include <QScrollArea>

namespace opscope {
namespace {

/// A card is a large button with a title and a few lines of description.
class Card : public QPushButton {
public:
    Card(const WelcomePage::Entry& entry, int lineCount) : QPushButton(menuText(entry.title)), m_entry(entry)
    {
        setObjectName("card");
        setAutoDefault(true);
        setAccessibleDescription(entry.description);
        setToolTip(tooltipFor(entry.paths.mid(0, 4).join('\n')));
        setCursor(Qt::PointingHandCursor);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        setFixedHeight((1 + lineCount) * fontMetrics().lineSpacing() + kMarginOfPagePx + kTightPx);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        const bool isLit = underMouse() || hasFocus();
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(isLit ? colors::accent() : colors::tinted(colors::text(), 0.24));
        painter.setBrush(isLit ? palette().highlight() : palette().alternateBase());
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), kSnugPx, kSnugPx);

        const QRect box = rect().adjusted(kLoosePx, kMarginOfPagePx / 2, -kLoosePx, -kMarginOfPagePx / 2);
        painter.setPen(colors::mutedText());
        const QRect below = box.adjusted(0, fontMetrics().lineSpacing() + kTightPx, 0, 0);
        if (below.height() < 2 * fontMetrics().lineSpacing())
            painter.drawText(below, fontMetrics().elidedText(m_entry.description, Qt::ElideLeft, box.width()));
        else
            painter.drawText(below, Qt::TextWordWrap, m_entry.description);
        painter.setFont(fontOf(TextStyle::Strong));
        painter.setPen(colors::accent());
        painter.drawText(
            box, painter.fontMetrics().elidedText(m_entry.title, Qt::ElideMiddle, box.width() - kMarginOfPagePx));
        iconOf(Glyph::Forward).paint(&painter, QRect(box.right() - kLoosePx, box.top(), kLoosePx, kLoosePx));
    }

private:
    WelcomePage::Entry m_entry;
};

} // namespace

WelcomePage::WelcomePage(const QList<Entry>& samples, const QList<Entry>& recent, QWidget* parent) : QWidget(parent)
{
    constexpr int kMostRecent = 4;
    auto* content = new QWidget;
    content->setMaximumWidth(fontMetrics().horizontalAdvance('0') * 125);
    auto* column = new QVBoxLayout(content);
    column->setSpacing(kSnugPx);
    column->addStretch(2);
    column->addWidget(buildInvitation());
    addCards(column, tr("Recent"), recent.mid(0, kMostRecent), 1);
    addCards(column, tr("Samples"), samples, 3);
    column->addStretch(3);

    auto* sheet = new QWidget;
    auto* centring = new QHBoxLayout(sheet);
    centring->addStretch();
    centring->addWidget(content, 100);
    centring->addStretch();
    auto* scroll = new QScrollArea;
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setFocusPolicy(Qt::NoFocus);
    scroll->setWidgetResizable(true);
    scroll->setWidget(sheet);
    putOnBackground(sheet);
    stackTightly(this, {scroll});
}

QWidget* WelcomePage::buildInvitation()
{
    auto* buttons = new QHBoxLayout;
    const auto addButton = [&](Glyph glyph, const QString& title, auto signal) {
        auto* button = new QPushButton(iconOf(glyph), " " + title);
        button->setAutoDefault(true);
        button->setMinimumSize(button->sizeHint() + QSize(kMarginOfPagePx, kSnugPx));
        connect(button, &QPushButton::clicked, this, signal);
        buttons->addWidget(button);
    };
    addButton(Glyph::Open, tr("Open..."), &WelcomePage::browseRequested);
    addButton(Glyph::Record, tr("Record a Program..."), &WelcomePage::recordRequested);
    buttons->addSpacing(kSnugPx);
    buttons->addWidget(
        newPlainLabel(tr("or drop a file or a folder here"), TextStyle::Body, QPalette::PlaceholderText));
    buttons->addStretch();

    auto* box = new QWidget;
    QVBoxLayout* lines =
        stackTightly(box, {newPlainLabel(tr("Find the line that owns the wall clock"), TextStyle::Headline)});
    lines->setSpacing(kSnugPx);
    lines->addWidget(newWrappingLabel(tr(
        "Record your PyTorch or JAX program, unedited. Or open a trace from PyTorch, JAX, TensorFlow, tfprof, Nsight "
        "Systems or ROCm's rocprofv3, a PyTorch memory snapshot, or the folder of a whole job.")));
    lines->addSpacing(kTightPx);
    lines->addLayout(buttons);
    return box;
}

void WelcomePage::addCards(QVBoxLayout* column, const QString& heading, const QList<Entry>& entries, int lineCount)
{
    constexpr int kCardsInRow = 4;
    if (entries.isEmpty())
        return;
    column->addSpacing(kMarginOfPagePx);
    column->addWidget(newPlainLabel(heading, TextStyle::Strong));
    auto* row = new QHBoxLayout;
    row->setSpacing(kLoosePx);
    for (const Entry& entry : entries) {
        auto* card = new Card(entry, lineCount);
        connect(card, &QPushButton::clicked, this, [this, paths = entry.paths] { Q_EMIT chosen(paths); });
        row->addWidget(card, 1);
    }
    for (auto count = entries.size(); count < kCardsInRow; ++count)
        row->addWidget(new QWidget, 1);
    column->addLayout(row);
}

} // namespace opscope

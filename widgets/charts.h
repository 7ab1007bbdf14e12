#pragma once

#include <QWidget>

#include <functional>
#include <vector>

namespace opscope {

/// Draws bars side by side. One can be chosen by a click, or with the arrow keys and Enter.
class BarChart : public QWidget {
    Q_OBJECT

public:
    struct Bar {
        double value = 0;
        bool isFlagged = false;
        bool isChosen = false;
        bool isGreyedOut = false;
    };

    struct Caption {
        QString label;
        QString valueText;
    };

    /// There may be a hundred thousand bars, so `captionOf` is asked only for those whose caption is shown.
    BarChart(std::vector<Bar> bars, std::function<Caption(int position)> captionOf, QWidget* parent = nullptr);

    /// Returns the whole column in which a click chooses the bar at `position`.
    QRectF columnOf(int position) const;

Q_SIGNALS:
    void chosen(int position);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Returns the position of the bar at `xPx`, or -1 if there is none.
    int barAt(double xPx) const;

    void paintCaptions(QPainter& painter) const;
    QRectF shapeOf(int position) const;

    std::vector<Bar> m_bars;
    std::function<Caption(int)> m_captionOf;
    double m_highest = 1e-9;
    int m_focused = 0;
};

/// Draws one bar that is divided into labelled parts.
class SplitBar : public QWidget {
    Q_OBJECT

public:
    struct Part {
        /// Holds the part's share of the bar, from 0 to 1.
        double share = 0;
        QColor color;
        QString label;
    };

    /// A slim bar has no text. A full one has the labels on its parts, and below it those that do not fit.
    enum class Size : std::uint8_t { Slim, Full };

    SplitBar(std::vector<Part> parts, Size size, QWidget* parent = nullptr);

    /// Gives the part of the bar that no part covers a fill.
    void showTrough() { m_hasTrough = true; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<Part> m_parts;
    Size m_size;
    bool m_hasTrough = false;
};

/// Draws how many values fall into each of some equal bins between two times.
class Histogram : public QWidget {
    Q_OBJECT

public:
    Histogram(std::vector<double> counts, double leastMicros, double mostMicros, QWidget* parent = nullptr);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<double> m_counts;
    double m_leastMicros;
    double m_mostMicros;
};

/// Is one line of a short ranking: a name, a bar and a figure.
struct RankedBar {
    QString name;
    QString tooltip;
    double share = 0;
    QColor color;
    QString figure;
    /// The name is a link unless this is empty.
    std::function<void()> action;
};

QWidget* newRankedBars(const std::vector<RankedBar>& bars);

} // namespace opscope

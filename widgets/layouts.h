#pragma once

#include <QBoxLayout>
#include <QWidget>

namespace opscope {

/// Lays `parts` out in `box`, one above the other, with no margin and no space between.
inline QVBoxLayout* stackTightly(QWidget* box, std::initializer_list<QWidget*> parts)
{
    auto* layout = new QVBoxLayout(box);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    for (QWidget* part : parts)
        layout->addWidget(part);
    return layout;
}

/// Gives the widget the background of tables and charts, in place of that of toolbars.
inline void putOnBackground(QWidget* widget)
{
    widget->setBackgroundRole(QPalette::Base);
    widget->setAutoFillBackground(true);
}

} // namespace opscope

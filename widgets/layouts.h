#pragma once

#include <QBoxLayout>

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

} // namespace opscope

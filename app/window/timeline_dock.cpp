#include "window/timeline_dock.h"

#include "views/timeline/timeline_page.h"
#include "widgets/layouts.h"

namespace opscope {
namespace {

/// Asks for a share of the window's height, which the dock has until the user drags its edge.
class DockBody : public QWidget {
public:
    QSize sizeHint() const override
    {
        constexpr double kShareOfHeight = 0.29;
        return {0, qRound(window()->height() * kShareOfHeight)};
    }
};

} // namespace

void removeTitleBar(QDockWidget& dock)
{
    dock.setFeatures(QDockWidget::NoDockWidgetFeatures);
    dock.setTitleBarWidget(new QWidget);
    stackTightly(dock.titleBarWidget(), {});
}

TimelineDock::TimelineDock(Workspace& workspace)
    : QDockWidget(tr("Timeline")), m_workspace(workspace), m_page(new TimelinePage(workspace)),
      m_placeInTab(new QWidget)
{
    setObjectName("timelineDock");
    removeTitleBar(*this);
    setWidget(new DockBody);
    stackTightly(widget(), {m_page});
    stackTightly(m_placeInTab, {});
    for (const auto signal : {&Workspace::opened, &Workspace::tabChanged})
        connect(&workspace, signal, this, &TimelineDock::showPlace);
}

void TimelineDock::setWanted(bool isWanted)
{
    m_isWanted = isWanted;
    showPlace();
}

void TimelineDock::showPlace()
{
    const bool isInTab = showsTimeline(m_workspace.tab());
    const bool hasSlices = m_workspace.index() && m_workspace.profile().slices.size() > 0;
    if (QWidget* place = isInTab ? m_placeInTab : widget(); m_page->parentWidget() != place) {
        place->layout()->addWidget(m_page);
        m_page->show();
    }
    m_page->setWantedInDock(m_isWanted && hasSlices);
    setVisible(m_isWanted && hasSlices && !isInTab);
}

} // namespace opscope

#pragma once

#include <QDockWidget>

namespace opscope {

class TimelinePage;
class Workspace;

/// Holds the timeline under every tab but its own. There is one timeline, which moves between the two places and keeps
/// its zoom.
class TimelineDock : public QDockWidget {
    Q_OBJECT

public:
    explicit TimelineDock(Workspace& workspace);

    TimelinePage& page() const { return *m_page; }
    /// Returns the widget that holds the timeline while its own tab is shown. The caller must give it a parent.
    QWidget* placeInTab() const { return m_placeInTab; }
    void setWanted(bool isWanted);
    bool isWanted() const { return m_isWanted; }

private:
    void showPlace();

    Workspace& m_workspace;
    TimelinePage* m_page;
    QWidget* m_placeInTab;
    bool m_isWanted = true;
};

/// Takes the title bar off a dock, so that it looks like a part of the window.
void removeTitleBar(QDockWidget& dock);

} // namespace opscope

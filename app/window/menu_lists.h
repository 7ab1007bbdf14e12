#pragma once

class QMenu;

/// The entries of the submenus that are filled each time they open.
namespace opscope {

class MainWindow;

void listRecentFiles(QMenu& menu, MainWindow& window);
void listSamples(QMenu& menu, MainWindow& window);
/// Each step against each other step, and the same for ranks.
void listOwnBaselines(QMenu& menu, MainWindow& window);
void listNamedFilters(QMenu& menu, MainWindow& window);
void listMarks(QMenu& menu, MainWindow& window);
void listSortOrders(QMenu& menu, MainWindow& window);

} // namespace opscope

#pragma once

class QMenu;

/// These functions fill the submenus whose entries are made anew each time they open.
namespace opscope {

class MainWindow;

void listRecentFiles(QMenu& menu, MainWindow& window);
void listSamples(QMenu& menu, MainWindow& window);
/// Lists the comparisons within the recording: each step against each other step, and each rank against each other
/// rank.
void listOwnBaselines(QMenu& menu, MainWindow& window);
void listNamedFilters(QMenu& menu, MainWindow& window);
void listMarks(QMenu& menu, MainWindow& window);
void listSortOrders(QMenu& menu, MainWindow& window);

} // namespace opscope

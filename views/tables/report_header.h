#pragma once

#include "views/tables/report_model.h"

#include <QHeaderView>

class QMenu;

namespace opscope {

/// Manages the columns of a table: which are shown, how wide they are, and which one sorts. It asks for an order, and
/// never sorts by itself.
class ReportHeader : public QHeaderView {
    Q_OBJECT
public:
    ReportHeader(ReportModel& model, QWidget* parent);

    /// Arranges the columns and shows the sort order. Call it after the model has been given a report.
    void showReport();
    /// Shows the columns that fit. Text columns that the user has not sized share what the others leave.
    void fitTo(int widthPx);
    /// Lists the columns that the table opens with, and the rest in submenus.
    void fillColumnMenu(QMenu& menu);

    /// Returns the keys of the measures that a report needs, beyond its view's own, to fill the columns that are shown.
    std::vector<std::string_view> neededMeasures() const;
    /// Returns the user's choices of columns and their widths, by column id.
    QVariantMap columnState() const;
    void restoreColumnState(const QVariantMap& state);

Q_SIGNALS:
    /// The user has turned on a column that the current report cannot fill.
    void measureNeeded();
    void sortRequested(const std::string& orderBy, opscope::Basis orderOn, bool reverse);

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    const TableColumn& columnAt(int section) const { return m_model.columns()[static_cast<std::size_t>(section)]; }
    QString idAt(int section) const { return QString::fromStdString(columnAt(section).id); }
    bool applies(const TableColumn& column) const;
    bool isOpening(int section) const;
    bool isWanted(int section) const;
    int leastWidthPx(int section) const;
    void arrangeColumns();
    /// Gives each shown column its least width, and as much of `freePx` as the names and the bars can use.
    void shareOut(int freePx);
    void showSortOrder();
    void requestSort(int section);

    ReportModel& m_model;
    QHash<QString, bool> m_chosenColumns;
    QHash<QString, int> m_chosenWidths;
    int m_availablePx = 0;
    int m_sortSection = -1;
    int m_sectionWithBars = -1;
    /// This flag is set while sections are being resized by the program, so that their widths are not taken for the
    /// user's.
    bool m_fitting = false;
};

} // namespace opscope

#pragma once

#include "sql/result_page.h"
#include "views/page.h"

class QMenu;
class QStackedWidget;
class QToolButton;

namespace opscope {

class ElidedLabel;
class EmptyMessage;
class LinkButton;
class QueryEditor;
class ResultTable;

/// Edits and runs the workspace's query, and shows its rows a page at a time.
class SqlPage : public Page {
    Q_OBJECT

public:
    explicit SqlPage(Workspace& workspace, QWidget* parent = nullptr);

    /// Sets the queries that the History menu lists, newest first.
    void setHistory(const QStringList& queries) { m_history = queries; }
    QWidget* picture() override { return m_body; }
    QString textToCopy() const override;

Q_SIGNALS:
    /// The user has run a query of their own, or has typed one and left it.
    void worthKeeping(const QString& query);

protected:
    void refresh() override;
    void hideEvent(QHideEvent* event) override;
    void clear() override;
    void explainFailure(const QString& message) override;

private:
    void buildToolRow(QHBoxLayout* row);
    void connectTable();
    void listHistory(QMenu& menu);

    void runTypedQuery();
    /// Makes the query the workspace's, and runs it even if it has just been run.
    void run(const std::string& query);
    void keepTypedQuery();
    void stop();
    void turnTo(std::int64_t pageNumber);
    void countRows(const SqlQuery& query, const std::shared_ptr<const ResultPage>& firstPage);
    void showMessage(const QString& reason, const QString& advice);
    void showControls();
    QString describeRows() const;

    QWidget* m_body;
    QueryEditor* m_editor;
    ResultTable* m_table;
    EmptyMessage* m_message;
    QStackedWidget* m_result;
    ElidedLabel* m_caption;
    LinkButton* m_lightAll;
    QToolButton* m_stop = nullptr;
    QToolButton* m_previous = nullptr;
    QToolButton* m_next = nullptr;
    LatestTask* m_counting;
    QStringList m_history;

    /// Says what was last run, so that a change of the filter or a return to the tab does not run it again.
    struct Asked {
        std::weak_ptr<const ProfileIndex> index;
        std::string query;
        PeakChoice peaks;
    };
    Asked m_asked;
    /// The editor was last given this query. What the user has typed since stays until the query changes.
    std::string m_givenQuery;
    std::int64_t m_pageNumber = 0;
    /// It is none until all rows have been counted.
    std::optional<std::int64_t> m_rowCount;
    Selection m_allSlices;
    /// Only a query that the user has just run lights its slices, and not one to which Back returns.
    bool m_lightsResult = false;
};

} // namespace opscope

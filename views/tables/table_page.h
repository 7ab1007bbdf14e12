#pragma once

#include "views/page.h"

class QAbstractButton;
class QStackedWidget;

namespace opscope {

class ElidedLabel;
class EmptyMessage;
class FlameGraph;
class ReportTree;

/// The Code, Op or Scope tab.
class TablePage : public Page {
    Q_OBJECT

public:
    TablePage(Workspace& workspace, View view, QWidget* parent = nullptr);

    ReportTree& tree() const { return *m_tree; }
    QWidget* picture() override;
    QString textToCopy() const override;

protected:
    void refresh() override;
    void clear() override;
    void explainFailure(const QString& message) override;

private:
    void buildToolRow(QHBoxLayout* row);
    void land(std::shared_ptr<const Report> report);
    void chooseBody();
    bool explainIfEmpty(const Report& report);
    void pick(RowId row);
    void showSelection();

    View m_view;
    ReportTree* m_tree;
    FlameGraph* m_flame;
    EmptyMessage* m_empty;
    QStackedWidget* m_body;
    ElidedLabel* m_caption;
    QAbstractButton* m_flameSwitch = nullptr;
    bool m_isEmpty = false;
    bool m_picking = false;
    bool m_revealing = false;
};

} // namespace opscope

#pragma once

#include "views/page.h"

class QScrollArea;

namespace opscope {

/// The Summary tab shows what the recording is, where its wall time goes, and what to look at first.
class SummaryPage : public Page {
    Q_OBJECT

public:
    explicit SummaryPage(Workspace& workspace, QWidget* parent = nullptr);

    /// Returns the summary, or null until it has been worked out.
    const std::shared_ptr<const Summary>& summary() const { return m_summary; }
    QWidget* picture() override;
    QString textToCopy() const override;

protected:
    void refresh() override;
    void clear() override;
    void explainFailure(const QString& message) override;
    void changeEvent(QEvent* event) override;

private:
    void rebuild();

    QScrollArea* m_scroll;
    std::shared_ptr<const Summary> m_summary;
};

} // namespace opscope

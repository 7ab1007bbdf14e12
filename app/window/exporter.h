#pragma once

#include "timeline/slice_filter.h"
#include "views/latest_task.h"
#include "views/workspace.h"

class QImage;
class QWidget;

namespace opscope {

/// Writes what the current tab and filter show, in the background.
class Exporter : public QObject {
    Q_OBJECT

public:
    Exporter(const Workspace& workspace, QObject* parent);

    /// Whether the current tab and profile have this output.
    bool canWrite(Output::Format format) const;
    void write(const Output& output, SliceFilter::Settings settings);
    void writePicture(QWidget& shown, const std::string& path);
    LatestTask& task() const { return *m_task; }

Q_SIGNALS:
    void written(const QString& path);

private:
    void start(const std::string& path, const std::function<void(Progress&)>& work);

    const Workspace& m_workspace;
    LatestTask* m_task;
};

/// A picture of the widget, below lines that name the files and the command that it shows.
QImage captionedPicture(QWidget& shown, const Workspace& workspace);
/// Atomic, like every other output. Throws `FileError`.
void savePng(const QImage& image, const std::string& path, const Progress& progress);

} // namespace opscope

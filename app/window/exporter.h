#pragma once

#include "timeline/slice_filter.h"
#include "views/latest_task.h"
#include "views/workspace.h"

class QImage;
class QWidget;

namespace opscope {

struct SavedWorkspace;

/// Writes what the current tab and filter show, in the background.
class Exporter : public QObject {
    Q_OBJECT

public:
    Exporter(const Workspace& workspace, QObject* parent);

    /// Says whether the current tab and profile can be written in this format. It is false while an export is running.
    bool canWrite(Output::Format format) const;
    void write(const Output& output, SliceFilter::Settings settings);
    void writeWorkspace(const SavedWorkspace& saved, const QString& path);
    void writePicture(QWidget& shown, const std::string& path);
    LatestTask& task() const { return *m_task; }

Q_SIGNALS:
    void written(const QString& path);

private:
    void start(const std::string& path, const std::function<void(Progress&)>& work);

    const Workspace& m_workspace;
    LatestTask* m_task;
};

/// Returns a picture of the widget, below a caption that names the files and the command that it shows.
QImage captionedPicture(QWidget& shown, const Workspace& workspace);
/// Writes the image atomically, like every other output. Throws `FileError`.
void savePng(const QImage& image, const std::string& path, const Progress& progress);

} // namespace opscope

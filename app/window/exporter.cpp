#include "window/exporter.h"

#include "timeline/timeline.h"
#include "widgets/qt_text.h"
#include "writers/output.h"
#include "writers/sink.h"

#include <QBuffer>
#include <QImage>

namespace opscope {

using Format = Output::Format;

void savePng(const QImage& image, const std::string& path, const Progress& progress)
{
    writeFile(path, progress, [&](Sink& sink) {
        QBuffer encoded;
        if (!image.save(&encoded, "PNG"))
            throw FileError("there is not enough memory to encode the picture");
        sink.text = encoded.data().toStdString();
    });
}

Exporter::Exporter(const Workspace& workspace, QObject* parent)
    : QObject(parent), m_workspace(workspace), m_job(new LatestJob(this))
{
}

bool Exporter::canWrite(Format format) const
{
    // A second export would stop the first.
    if (!m_workspace.index() || m_job->isBusy())
        return false;
    if (format == Format::Profile)
        return m_workspace.profile().isTfprofGraph;
    return format == Format::Pprof ? m_workspace.tab() == &kCodeView
                                   : format != Format::Csv || m_workspace.tab() != kSummaryTab;
}

void Exporter::start(const std::string& path, const std::function<void(Progress&)>& work)
{
    m_job->start(
        [path, work, question = m_workspace.question(&kGraphView)](Progress& progress) {
            progress.begin("Exporting", 0);
            refuseToOverwriteInput(question, path);
            work(progress);
            return toQt(path);
        },
        [this](const QString& done) { Q_EMIT written(done); });
}

void Exporter::write(const Output& output, SliceFilter::Settings settings)
{
    Question question = m_workspace.question(viewOf(m_workspace.tab()));
    question.options.output = output;
    if (m_workspace.tab() == kSummaryTab && (output.format == Format::Text || output.format == Format::Json)) {
        return start(output.file, [question, output](Progress& progress) {
            writeOutput(summarize(question, progress), output, progress);
        });
    }
    if (output.format == Format::Timeline && question.view == &kGraphView)
        question = {question.index, nullptr, &kGraphView, asDrawn(m_workspace.profile(), question.options)};
    start(output.file,
          [question, settings](Progress& progress) { writeOutput(answer(question, progress), progress, settings); });
}

void Exporter::writePicture(const QImage& image, const std::string& path)
{
    start(path, [image, path](Progress& progress) { savePng(image, path, progress); });
}

} // namespace opscope

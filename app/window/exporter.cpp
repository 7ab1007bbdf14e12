#include "window/exporter.h"

#include "base/words.h"
#include "diagnosis/summary_wording.h"
#include "timeline/timeline.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"
#include "window/saved_workspace.h"
#include "writers/output.h"
#include "writers/sink.h"
#include "writers/writers.h"

#include <QBuffer>
#include <QFileInfo>
#include <QImage>
#include <QPainter>
#include <QWidget>

namespace opscope {

using Format = Output::Format;

namespace {

/// Returns the lines that say what an export shows: the recording, any baseline and the command.
QStringList captionOf(const Workspace& workspace)
{
    QStringList lines{tr("Recording: %1").arg(toQt(describeFiles(workspace.profile())))};
    if (workspace.baseline())
        lines += tr("Baseline: %1").arg(toQt(describeFiles(workspace.baseline()->profile())));
    return lines << tr("Command: %1").arg(shown(joinWords(workspace.commandWords()), 2000));
}

} // namespace

QImage captionedPicture(QWidget& shown, const Workspace& workspace)
{
    constexpr int kMarginPx = 8;
    const QPixmap body = shown.grab();
    const QStringList caption = captionOf(workspace);
    const int linePx = shown.fontMetrics().lineSpacing();
    const int captionPx = static_cast<int>(caption.size()) * linePx + 2 * kMarginPx;
    QImage picture(body.size() + QSize(0, qRound(captionPx * body.devicePixelRatio())), QImage::Format_RGB32);
    picture.setDevicePixelRatio(body.devicePixelRatio());
    picture.setText("Description", caption.join('\n'));
    picture.fill(shown.palette().color(QPalette::Window));
    QPainter painter(&picture);
    painter.drawPixmap(0, captionPx, body);
    painter.setFont(shown.font());
    painter.setPen(colors::mutedText());
    QRect box(kMarginPx, kMarginPx, shown.width() - 2 * kMarginPx, linePx);
    for (const QString& line : caption) {
        painter.drawText(box, Qt::AlignVCenter, shown.fontMetrics().elidedText(line, Qt::ElideMiddle, box.width()));
        box.translate(0, linePx);
    }
    return picture;
}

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
    : QObject(parent), m_workspace(workspace), m_task(new LatestTask(this))
{
}

bool Exporter::canWrite(Format format) const
{
    // A second export would stop the first.
    if (!m_workspace.index() || m_task->isBusy())
        return false;
    if (format == Format::Profile)
        return m_workspace.profile().isTfprofGraph;
    return format == Format::Pprof ? viewOf(m_workspace.tab())->exportsPprof
                                   : format != Format::Csv || m_workspace.tab() != kSummaryTab;
}

void Exporter::start(const std::string& path, const std::function<void(Progress&)>& work)
{
    m_task->start(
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
    const bool isOfRows =
        output.format == Format::Text || output.format == Format::Csv || output.format == Format::Json;
    if (m_workspace.tab() == kSqlTab && isOfRows) {
        return start(output.file, [query = m_workspace.query(), output](Progress& progress) {
            writeOutput(query, output, progress);
        });
    }
    if (m_workspace.tab() == kSummaryTab && (output.format == Format::Text || output.format == Format::Json)) {
        return start(output.file, [question = m_workspace.questionOfSummary(), output](Progress& progress) {
            writeOutput(summarize(question, progress), output, progress);
        });
    }
    if (output.format == Format::Html) {
        const bool showsTable = !question.view->isTimeline();
        return start(output.file,
                     [question, showsTable](Progress& progress) { writeHtmlOutput(question, showsTable, progress); });
    }
    if (output.format == Format::Text) {
        return start(output.file,
                     [question, caption = captionOf(m_workspace).join('\n').toStdString()](Progress& progress) {
                         const Report report = answer(question, progress);
                         writeFile(question.options.output.file, progress, [&](Sink& sink) {
                             sink.text = caption + "\n\n";
                             writeText(report, sink);
                         });
                     });
    }
    if (output.format == Format::Timeline && question.view->isTimeline())
        question = {question.index, nullptr, &kGraphView, asDrawn(m_workspace.profile(), question.options)};
    // The timeline hides Python frames to save room, but an export without them would give other advice.
    settings.frames = SliceFilter::Frames::All;
    start(output.file,
          [question, settings](Progress& progress) { writeOutput(answer(question, progress), progress, settings); });
}

void Exporter::writeWorkspace(const SavedWorkspace& saved, const QString& path)
{
    start(path.toStdString(), [saved, path](Progress& progress) {
        writeFile(path.toStdString(), progress,
                  [&](Sink& sink) { sink.text = textOf(saved, QFileInfo(path).absolutePath()).toStdString(); });
    });
}

void Exporter::writePicture(QWidget& shown, const std::string& path)
{
    start(path,
          [image = captionedPicture(shown, m_workspace), path](Progress& progress) { savePng(image, path, progress); });
}

} // namespace opscope

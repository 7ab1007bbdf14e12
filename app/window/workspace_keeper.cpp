#include "window/workspace_keeper.h"

#include "base/archive_path.h"
#include "base/errors.h"
#include "base/remote_path.h"
#include "base/user_folders.h"
#include "widgets/qt_text.h"
#include "window/document.h"
#include "writers/sink.h"

#include <QCryptographicHash>
#include <QDir>
#include <QTimer>

namespace opscope {

bool canOpenAgain(const Inputs& inputs)
{
    return !inputs.empty() && std::ranges::all_of(pathsOf(inputs), [](const QString& path) {
        const QFileInfo file(toQt(fileOnDisk(path.toStdString())));
        return path != "-" && (file.isFile() || file.isDir() || remotePathOf(path.toStdString()));
    });
}

QString keptWorkspacePathOf(const Inputs& recording)
{
    constexpr int kNameLength = 48;
    constexpr int kHashLength = 16;
    QStringList paths;
    for (const QString& path : pathsOf(recording))
        paths += QFileInfo::exists(path) ? QFileInfo(path).canonicalFilePath() : path;
    paths.sort();
    const QByteArray hash = QCryptographicHash::hash(paths.join('\n').toUtf8(), QCryptographicHash::Sha256).toHex();
    return QFile::decodeName(userStateFolder().c_str()) + QString("/workspaces-v%1/").arg(SavedWorkspace::kVersion) +
           QFileInfo(paths.value(0)).fileName().left(kNameLength) + "-" + hash.left(kHashLength) +
           SavedWorkspace::kSuffix;
}

void setAside(const QString& keptPath)
{
    const QString aside = keptPath.section('.', 0, -2) + ".previous" + SavedWorkspace::kSuffix;
    QFile::remove(aside);
    QFile::copy(keptPath, aside);
}

WorkspaceKeeper::WorkspaceKeeper(Workspace& workspace, std::function<SavedWorkspace()> current, QObject* parent)
    : QObject(parent), m_current(std::move(current)), m_pause(new QTimer(this))
{
    constexpr std::chrono::milliseconds kPause(500);
    m_pause->setSingleShot(true);
    m_pause->setInterval(kPause);
    connect(m_pause, &QTimer::timeout, this, &WorkspaceKeeper::flush);
    for (const auto signal :
         {&Workspace::opened, &Workspace::questionChanged, &Workspace::queryChanged, &Workspace::tabChanged,
          &Workspace::marksChanged, &Workspace::lanesChanged, &Workspace::looksChanged})
        connect(&workspace, signal, m_pause, qOverload<>(&QTimer::start));
}

void WorkspaceKeeper::start()
{
    if (const SavedWorkspace saved = m_current(); canOpenAgain(saved.recording))
        m_keptText = textOf(saved);
}

void WorkspaceKeeper::stop()
{
    flush();
    m_keptText.reset();
}

void WorkspaceKeeper::keepNow()
{
    if (m_keptText)
        m_keptText->clear();
    flush();
}

void WorkspaceKeeper::flush()
{
    if (!m_keptText)
        return;
    const SavedWorkspace saved = m_current();
    const QByteArray text = textOf(saved);
    if (text == *m_keptText)
        return;
    const QString path = keptWorkspacePathOf(saved.recording);
    QDir().mkpath(QFileInfo(path).path());
    try {
        writeFile(path.toStdString(), Progress(), [&](Sink& sink) { sink.text = text.toStdString(); });
        m_keptText = text;
    } catch (const FileError& error) {
        Q_EMIT failed(tr("Your marks and filters cannot be kept: %1").arg(shown(error.what())));
    }
}

} // namespace opscope

#include "window/file_watch.h"

#include "base/archive_path.h"
#include "base/remote_path.h"

#include <QFileInfo>
#include <QFileSystemWatcher>
#include <QTimer>

namespace opscope {

FileWatch::FileWatch(QObject* parent)
    : QObject(parent), m_watcher(new QFileSystemWatcher(this)), m_settling(new QTimer(this))
{
    // A writer changes a file many times in a row, so the files are checked only after a quiet period.
    constexpr int kSettlingMs = 400;
    m_settling->setSingleShot(true);
    m_settling->setInterval(kSettlingMs);
    connect(m_watcher, &QFileSystemWatcher::fileChanged, m_settling, qOverload<>(&QTimer::start));
    connect(m_settling, &QTimer::timeout, this, &FileWatch::look);
}

void FileWatch::watch(const std::vector<std::string>& files, const QDateTime& readFrom)
{
    if (!m_watcher->files().isEmpty())
        m_watcher->removePaths(m_watcher->files());
    m_changeTimes.clear();
    const QDateTime now = QDateTime::currentDateTimeUtc();
    for (const std::string& file : files) {
        const QFileInfo info(QFile::decodeName(fileOnDisk(file).c_str()));
        if (file == "-" || remotePathOf(file) || (info.exists() && !info.isFile()))
            continue;
        // A time in the future comes from a file server's own clock, and does not count as a change.
        const QDateTime time = info.metadataChangeTime();
        m_changeTimes[info.absoluteFilePath()] = time > readFrom && time <= now ? QDateTime() : time;
    }
    m_settling->start();
}

void FileWatch::look()
{
    const QStringList watchedList = m_watcher->files();
    const QSet<QString> watched(watchedList.begin(), watchedList.end());
    QString changedPath;
    for (auto entry = m_changeTimes.begin(); entry != m_changeTimes.end(); ++entry) {
        const QFileInfo info(entry.key());
        // A file that is gone cannot be watched, so it is looked for until it is back.
        if (!info.exists()) {
            m_settling->start();
            continue;
        }
        if (!watched.contains(entry.key()))
            m_watcher->addPath(entry.key());
        if (std::exchange(entry.value(), info.metadataChangeTime()) != info.metadataChangeTime())
            changedPath = entry.key();
    }
    if (!changedPath.isEmpty())
        Q_EMIT changed(changedPath);
}

} // namespace opscope

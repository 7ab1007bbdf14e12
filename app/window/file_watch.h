#pragma once

#include <QDateTime>
#include <QMap>
#include <QObject>

class QFileSystemWatcher;
class QTimer;

namespace opscope {

/// Watches files, and signals when one is no longer what was read, whether it was rewritten, replaced, or deleted and
/// made again.
class FileWatch : public QObject {
    Q_OBJECT

public:
    explicit FileWatch(QObject* parent);

    /// Watches `files` instead of the earlier ones. A change since `readFrom`, when their load began, counts too.
    void watch(const std::vector<std::string>& files, const QDateTime& readFrom);

Q_SIGNALS:
    void changed(const QString& path);

private:
    void look();

    QFileSystemWatcher* m_watcher;
    QTimer* m_settling;
    /// Holds the time of each file's last known change. The time is invalid for a file that changed during its load,
    /// until that has been signalled.
    QMap<QString, QDateTime> m_changeTimes;
};

} // namespace opscope

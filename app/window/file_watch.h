#pragma once

#include <QDateTime>
#include <QMap>
#include <QObject>

class QFileSystemWatcher;
class QTimer;

namespace opscope {

/// Says when any of some files is no longer what was read, whether it was rewritten, replaced, or deleted and made
/// again.
class FileWatch : public QObject {
    Q_OBJECT

public:
    explicit FileWatch(QObject* parent);

    /// Takes the place of the earlier files. A change since `readFrom`, when their load began, counts too.
    void watch(const std::vector<std::string>& files, const QDateTime& readFrom);

Q_SIGNALS:
    void changed(const QString& path);

private:
    void look();

    QFileSystemWatcher* m_watcher;
    QTimer* m_settling;
    /// When each was last changed, as far as has been told. Invalid for one whose change has yet to be told.
    QMap<QString, QDateTime> m_changeTimes;
};

} // namespace opscope

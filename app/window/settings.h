#pragma once

#include <QSettings>

namespace opscope {

/// What the user's choices leave on disk. Every key lies under the group of its format version, so that a later
/// format can be added beside this one and migrated from it; docs/architecture.md lists the keys.
class Settings : public QSettings {
public:
    static constexpr int kVersion = 1;

    Settings();

    /// Each is the files of one recording, newest first.
    QList<QStringList> recent() const;
    void addRecent(const QStringList& paths);

    /// By name, each as the words of a command line.
    QMap<QString, QStringList> filters() const;
    /// Empty words still save a filter; `removeFilter` takes one away.
    void saveFilter(const QString& name, const QStringList& words);
    void removeFilter(const QString& name);
};

} // namespace opscope

#pragma once

#include <QSettings>

namespace opscope {

/// Keeps the user's choices on disk. Every key lies under the group of its format version, so that a later format can
/// be added beside this one and migrated from it. docs/stored-formats.md lists the keys.
class Settings : public QSettings {
public:
    static constexpr int kVersion = 1;

    Settings();

    /// Returns the recently opened recordings, newest first. Each entry has the files of one recording.
    QList<QStringList> recent() const;
    void addRecent(const QStringList& paths);

    /// Returns the saved filters by name, each as the words of a command line.
    QMap<QString, QStringList> filters() const;
    /// Saves a filter under `name`, even if `words` is empty. Use `removeFilter` to delete one.
    void saveFilter(const QString& name, const QStringList& words);
    void removeFilter(const QString& name);
};

} // namespace opscope

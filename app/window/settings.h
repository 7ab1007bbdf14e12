#pragma once

#include <QSettings>

namespace opscope {

/// A longer query, such as one that lists a million ids, is kept neither in the history nor in a workspace.
inline constexpr qsizetype kLongestStoredQuery = 100'000;

/// Keeps the user's choices on disk. Every key lies under the group of its format version, so that a later format can
/// be added beside this one and migrated from it. docs/stored-formats.md lists the keys.
class Settings : public QSettings {
public:
    static constexpr int kVersion = 1;

    Settings();

    /// Returns the recently opened recordings, newest first. Each entry has the files of one recording.
    QList<QStringList> recent() const;
    void addRecent(const QStringList& paths);

    /// Returns the queries that the user has typed lately, newest first.
    QStringList queries() const;
    void addQuery(const QString& query);

    /// Returns the saved filters by name, each as the words of a command line.
    QMap<QString, QStringList> filters() const;
    /// Saves a filter under `name`, even if `words` is empty. Use `removeFilter` to delete one.
    void saveFilter(const QString& name, const QStringList& words);
    void removeFilter(const QString& name);
};

} // namespace opscope

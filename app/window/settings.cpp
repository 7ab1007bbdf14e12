#include "window/settings.h"

#include "base/user_folders.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace opscope {
namespace {

// Lists are stored as JSON text, which stays readable and keeps any character in a name.

QJsonDocument read(const QSettings& settings, const char* key)
{
    return QJsonDocument::fromJson(settings.value(key).toString().toUtf8());
}

void write(QSettings& settings, const char* key, const QJsonDocument& document)
{
    settings.setValue(key, QString::fromUtf8(document.toJson(QJsonDocument::Compact)));
}

} // namespace

Settings::Settings() : QSettings(QFile::decodeName(userSettingsFolder().c_str()) + "/opscope.ini", IniFormat)
{
    if (value("version").toInt() < kVersion)
        setValue("version", kVersion);
    beginGroup(QString("v%1").arg(kVersion));
}

QList<QStringList> Settings::recent() const
{
    QList<QStringList> recordings;
    for (const auto& entry : read(*this, "recent").array()) {
        if (const QStringList paths = entry.toVariant().toStringList(); !paths.isEmpty())
            recordings += paths;
    }
    return recordings;
}

void Settings::addRecent(const QStringList& paths)
{
    constexpr int kMostRecent = 10;
    QJsonArray all{QJsonValue(QJsonArray::fromStringList(paths))};
    for (const QStringList& earlier : recent()) {
        if (earlier != paths && all.size() < kMostRecent)
            all.append(QJsonArray::fromStringList(earlier));
    }
    write(*this, "recent", QJsonDocument(all));
}

QStringList Settings::queries() const
{
    return read(*this, "queries").toVariant().toStringList();
}

void Settings::addQuery(const QString& query)
{
    constexpr int kMostQueries = 25;
    if (query.size() > kLongestStoredQuery)
        return;
    QStringList all = queries();
    all.removeAll(query);
    all.prepend(query);
    write(*this, "queries", QJsonDocument(QJsonArray::fromStringList(all.mid(0, kMostQueries))));
}

QMap<QString, QStringList> Settings::filters() const
{
    QMap<QString, QStringList> named;
    const QJsonObject all = read(*this, "filters").object();
    for (auto entry = all.begin(); entry != all.end(); ++entry)
        named[entry.key()] = entry->toVariant().toStringList();
    return named;
}

void Settings::saveFilter(const QString& name, const QStringList& words)
{
    QJsonObject all = read(*this, "filters").object();
    all[name] = QJsonArray::fromStringList(words);
    write(*this, "filters", QJsonDocument(all));
}

void Settings::removeFilter(const QString& name)
{
    QJsonObject all = read(*this, "filters").object();
    all.remove(name);
    write(*this, "filters", QJsonDocument(all));
}

} // namespace opscope

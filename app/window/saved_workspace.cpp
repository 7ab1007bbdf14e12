#include "window/saved_workspace.h"

#include "base/errors.h"
#include "base/remote_path.h"
#include "base/units.h"
#include "base/user_folders.h"
#include "command/option_table.h"
#include "views/workspace.h"
#include "widgets/qt_text.h"
#include "window/document.h"
#include "window/settings.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTextStream>

namespace opscope {
namespace {

constexpr const char* kVersionKey = "opscope_workspace";

// These are the stored names of the values of `ArrowMode`, `ColourBy` and `Heat::Of`, in their order.
const QStringList kArrowNames{"off", "selection", "all"};
const QStringList kColourNames{"kind", "op", "scope"};
const QStringList kHeatNames{"wait", "compute", "communication", "step"};

QString storedNameOf(Tab tab)
{
    if (tab.view != nullptr)
        return toQt(tab.view->name);
    return tab == kSummaryTab ? "summary" : "sql";
}

std::string textIn(const QJsonValue& value)
{
    return value.toString().toStdString();
}

QJsonObject jsonOf(const Inputs& inputs, const QString& folder)
{
    const auto listOf = [&](const std::vector<std::string>& paths) {
        QJsonArray list;
        for (const QString& full : pathsOf({paths}))
            list.append(folder.isEmpty() ? full : QDir(folder).relativeFilePath(full));
        return list;
    };
    return {{"paths", listOf(inputs.paths)}, {"run_metadata", listOf(inputs.orderedRunMetadata)}};
}

Inputs inputsIn(const QJsonValue& json, const QDir& folder)
{
    // A workspace may come from anyone, so only those that opscope keeps itself may name a host to connect to.
    const bool mayNameHost = folder.absolutePath().startsWith(QDir::cleanPath(toQt(userStateFolder())) + "/");
    const auto pathsIn = [&](const QJsonValue& list) {
        std::vector<std::string> paths;
        for (const auto& entry : list.toArray()) {
            const QString path = entry.toString();
            const bool isRemote = mayNameHost && remotePathOf(path.toStdString());
            paths.push_back((isRemote ? path : QDir::cleanPath(folder.absoluteFilePath(path))).toStdString());
        }
        return paths;
    };
    return {pathsIn(json["paths"]), pathsIn(json["run_metadata"])};
}

QJsonObject jsonOf(const Options& options)
{
    const std::vector<std::string> words = wordsOf(options);
    QJsonObject json;
    for (std::size_t flag = 0; flag + 1 < words.size(); flag += 2)
        json[toQt(words[flag].substr(1))] = toQt(words[flag + 1]);
    return json;
}

Options optionsIn(QJsonObject json, QStringList& dropped)
{
    Options options;
    for (const OptionSpec& spec : optionTable()) {
        // A workspace may come from anyone, so it never names a file to write.
        if (spec.name == "output" || !json.value(toQt(spec.name)).isString())
            continue;
        try {
            spec.set(options, textIn(json.take(toQt(spec.name))));
        } catch (const UsageError&) {
            dropped += tr("the option -%1").arg(toQt(spec.name));
        }
    }
    for (const QString& name : json.keys())
        dropped += tr("the option -%1").arg(shown(name.toStdString(), 40));
    return options;
}

QJsonArray jsonOf(const std::vector<TimeMark>& marks)
{
    const auto microsOf = [](Wide picos) { return toQt(units::exactMicros(picos, units::kPicosPerMicro)); };
    QJsonArray json;
    for (const TimeMark& mark : marks)
        json.append(QJsonObject{{"name", toQt(mark.name)},
                                {"from_micros", microsOf(mark.time.fromPicos)},
                                {"to_micros", microsOf(mark.time.toPicos)}});
    return json;
}

std::vector<TimeMark> marksIn(const QJsonArray& json, QStringList& dropped)
{
    std::vector<TimeMark> marks;
    for (const auto& entry : json) {
        const QJsonObject mark = entry.toObject();
        const std::optional<Wide> from = units::parseTime(textIn(mark["from_micros"]));
        const std::optional<Wide> to = units::parseTime(textIn(mark["to_micros"]));
        if (from && to && *from <= *to)
            marks.push_back({textIn(mark["name"]), {*from, *to}});
        else
            dropped += tr("the mark %1").arg(shown(textIn(mark["name"]), 40));
    }
    return marks;
}

QJsonObject jsonOf(const Arrangement& lanes)
{
    const auto laneOf = [](const Track::Key& key, std::optional<qint64> value = {}) {
        QJsonObject lane{{"lane", toQt(key.first)}, {"part", qint64{key.second}}};
        if (value)
            lane["value"] = *value;
        return lane;
    };
    QJsonArray pinned;
    for (const Track::Key& key : lanes.pinned)
        pinned.append(laneOf(key));
    QJsonArray hidden;
    for (const Track::Key& key : lanes.hidden)
        hidden.append(laneOf(key));
    QJsonArray places;
    for (const auto& [key, place] : lanes.places)
        places.append(laneOf(key, static_cast<qint64>(place)));
    QJsonArray heights;
    for (const auto& [key, heightPx] : lanes.heightsPx)
        heights.append(laneOf(key, heightPx));
    QJsonArray collapsed;
    for (const std::string& device : lanes.collapsed)
        collapsed.append(toQt(device));
    QJsonObject folded;
    for (const auto& [rank, isFolded] : lanes.foldedByUser)
        folded[toQt(rank)] = isFolded;
    return {{"pinned", pinned},
            {"hidden", hidden},
            {"places", places},
            {"heights_px", heights},
            {"collapsed_devices", collapsed},
            {"folded_ranks", folded}};
}

Arrangement lanesIn(const QJsonValue& json)
{
    const auto keyOf = [](const QJsonValue& lane) { return Track::Key(textIn(lane["lane"]), lane["part"].toInt()); };
    const auto valueOf = [](const QJsonValue& lane) { return std::max(0, lane["value"].toInt()); };
    Arrangement lanes;
    for (const auto& lane : json["pinned"].toArray()) {
        if (std::ranges::count(lanes.pinned, keyOf(lane)) == 0)
            lanes.pinned.push_back(keyOf(lane));
    }
    for (const auto& lane : json["hidden"].toArray())
        lanes.hidden.insert(keyOf(lane));
    for (const auto& lane : json["places"].toArray())
        lanes.places[keyOf(lane)] = static_cast<std::size_t>(valueOf(lane));
    for (const auto& lane : json["heights_px"].toArray())
        lanes.heightsPx[keyOf(lane)] = valueOf(lane);
    for (const auto& device : json["collapsed_devices"].toArray())
        lanes.collapsed.insert(textIn(device));
    const QJsonObject folded = json["folded_ranks"].toObject();
    for (auto rank = folded.begin(); rank != folded.end(); ++rank)
        lanes.foldedByUser[rank.key().toStdString()] = rank->toBool();
    return lanes;
}

QJsonObject jsonOf(const Looks& looks)
{
    QJsonArray flameGraphs;
    for (const std::string_view view : looks.flameGraphs)
        flameGraphs.append(toQt(view));
    return {{"library_frames", looks.slices.frames == SliceFilter::Frames::All},
            {"single_streams", looks.slices.redundantDevices},
            {"critical_path", looks.showsCriticalPath},
            {"baseline_lanes", looks.showsBaseline},
            {"arrows", kArrowNames[static_cast<int>(looks.arrows)]},
            {"colours", kColourNames[static_cast<int>(looks.colours)]},
            {"flame_graphs", flameGraphs},
            {"heat_map", looks.heatMap ? kHeatNames[static_cast<int>(*looks.heatMap)] : QString()},
            {"segments", looks.showsSegments}};
}

template <class Enum>
std::optional<Enum> choiceIn(const QJsonValue& json, const QStringList& names)
{
    const qsizetype position = names.indexOf(json.toString());
    return position < 0 ? std::nullopt : std::optional(static_cast<Enum>(position));
}

Looks looksIn(const QJsonValue& json)
{
    Looks looks;
    if (json["library_frames"].toBool())
        looks.slices.frames = SliceFilter::Frames::All;
    looks.slices.redundantDevices = json["single_streams"].toBool();
    looks.showsCriticalPath = json["critical_path"].toBool();
    looks.showsBaseline = json["baseline_lanes"].toBool(true);
    looks.arrows = choiceIn<ArrowMode>(json["arrows"], kArrowNames).value_or(looks.arrows);
    looks.colours = choiceIn<ColourBy>(json["colours"], kColourNames).value_or(looks.colours);
    for (const auto& name : json["flame_graphs"].toArray()) {
        if (const View* view = viewNamed(textIn(name)))
            looks.flameGraphs.insert(view->name);
    }
    looks.heatMap = choiceIn<Heat::Of>(json["heat_map"], kHeatNames);
    looks.showsSegments = json["segments"].toBool();
    return looks;
}

QJsonObject readWorkspaceJson(const QString& path)
{
    constexpr qint64 kLargestBytes = 4 << 20;
    const auto failure = [&](const QString& cause) { return FileError((path + ": " + cause).toStdString()); };
    QFile file(path);
    if (file.exists() && (!QFileInfo(path).isFile() || file.size() > kLargestBytes))
        throw failure(tr("it is not a workspace of opscope"));
    if (!file.open(QIODevice::ReadOnly))
        throw failure(file.errorString());
    QJsonParseError error{};
    const QJsonDocument json = QJsonDocument::fromJson(QTextStream(&file).readAll().toUtf8(), &error);
    if (json.isNull())
        throw failure(tr("the workspace is damaged: %1").arg(error.errorString()));
    const int version = json[kVersionKey].toInt();
    if (version < 1)
        throw failure(tr("it is not a workspace of opscope"));
    if (version > SavedWorkspace::kVersion)
        throw failure(tr("this workspace has version %1, and needs a newer opscope").arg(version));
    return json.object();
}

} // namespace

QByteArray textOf(const SavedWorkspace& saved, const QString& folder)
{
    const Place& place = saved.state.place;
    QJsonObject orders;
    for (const auto& [tab, order] : place.orders) {
        Options ordered;
        order.applyTo(ordered);
        orders[storedNameOf(tab)] = jsonOf(ordered);
    }
    return QJsonDocument(QJsonObject{{kVersionKey, SavedWorkspace::kVersion},
                                     {"recording", jsonOf(saved.recording, folder)},
                                     {"baseline", jsonOf(saved.baseline, folder)},
                                     {"step_marker", toQt(saved.stepMarker)},
                                     {"tab", storedNameOf(place.tab)},
                                     {"options", jsonOf(place.options)},
                                     {"orders", orders},
                                     {"query", std::ssize(place.query) <= kLongestStoredQuery ? toQt(place.query) : ""},
                                     {"marks", jsonOf(saved.state.marks)},
                                     {"lanes", jsonOf(saved.state.lanes)},
                                     {"looks", jsonOf(saved.state.looks)}})
        .toJson();
}

SavedWorkspace readWorkspace(const QString& path)
{
    const QJsonObject json = readWorkspaceJson(path);
    const QDir folder = QFileInfo(path).absoluteDir();
    SavedWorkspace saved{inputsIn(json["recording"], folder), inputsIn(json["baseline"], folder),
                         textIn(json["step_marker"])};
    Place& place = saved.state.place;
    place.query = textIn(json["query"]);
    place.options = optionsIn(json["options"].toObject(), saved.dropped);
    for (const Tab tab : allTabs()) {
        if (json["tab"] == storedNameOf(tab))
            place.tab = tab;
        if (const QJsonValue order = json["orders"][storedNameOf(tab)]; order.isObject())
            place.orders[tab] = Order::of(optionsIn(order.toObject(), saved.dropped));
    }
    saved.state.marks = marksIn(json["marks"].toArray(), saved.dropped);
    saved.state.lanes = lanesIn(json["lanes"]);
    saved.state.looks = looksIn(json["looks"]);
    return saved;
}

bool namesWorkspace(const Inputs& inputs)
{
    return inputs.paths.size() == 1 && toQt(inputs.paths[0]).endsWith(SavedWorkspace::kSuffix, Qt::CaseInsensitive) &&
           !QFileInfo(toQt(inputs.paths[0])).isDir();
}

} // namespace opscope

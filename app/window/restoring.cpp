#include "window/restoring.h"

#include "base/errors.h"
#include "command/answer.h"
#include "load/reduce.h"
#include "load/step_marker.h"
#include "memory/pool.h"
#include "query/what_if.h"
#include "widgets/qt_text.h"
#include "window/document.h"
#include "window/workspace_keeper.h"

#include <QDir>

namespace opscope {
namespace {

QStringList fileNamesOf(const Inputs& inputs)
{
    QStringList names;
    for (const QString& path : pathsOf(inputs))
        names += QFileInfo(path).fileName();
    return names;
}

/// Returns the inputs where they are, or else the files of the same names in `folder`.
Inputs foundIn(const QDir& folder, const Inputs& inputs)
{
    Inputs beside = inputs;
    for (auto* list : {&beside.paths, &beside.orderedRunMetadata}) {
        for (std::string& path : *list)
            path = folder.absoluteFilePath(QFileInfo(toQt(path)).fileName()).toStdString();
    }
    return !canOpenAgain(inputs) && canOpenAgain(beside) ? beside : inputs;
}

IndexPtr loadBaselineOf(SavedWorkspace& saved, Progress& progress)
{
    if (saved.baseline.empty())
        return nullptr;
    try {
        if (!canOpenAgain(saved.baseline))
            throw FileError("it is not there");
        return std::make_shared<const ProfileIndex>(
            loadOrReduce(saved.baseline, Reducing::LargeJobs, progress, {.keepArguments = false}));
    } catch (const FileError& error) {
        saved.dropped += tr("the baseline %1 (%2)").arg(titleOf(pathsOf(saved.baseline)), shown(error.what()));
    }
    // Without their baseline, these would compare the recording with itself.
    saved.baseline = {};
    saved.state.place.options.baselineStep = {};
    saved.state.place.options.baselineAccountTypes.clear();
    return nullptr;
}

void applyStepMarker(RestoredWorkspace& restored, const Progress& progress)
{
    std::string& marker = restored.saved.stepMarker;
    if (marker.empty())
        return;
    try {
        IndexPtr recording = withStepMarker(*restored.recording, marker, progress);
        if (restored.baseline)
            restored.baseline = withStepMarker(*restored.baseline, marker, progress);
        restored.recording = std::move(recording);
    } catch (const UsageError&) {
        restored.saved.dropped += tr("the step marker %1").arg(shown(std::exchange(marker, {}), 60));
    }
}

/// Drops the steps, times and lanes that the recording does not have.
void fitPlaces(RestoredWorkspace& restored)
{
    const Profile& profile = restored.recording->profile();
    WindowState& state = restored.saved.state;
    Options& options = state.place.options;
    QStringList& dropped = restored.saved.dropped;

    const auto fitStep = [&](StepChoice& choice, const Profile& side) {
        if (choice.kind == StepChoice::Kind::One && !side.steps.find(choice.number))
            dropped += tr("step %1").arg(std::exchange(choice, {}).number);
    };
    fitStep(options.step, profile);
    fitStep(options.baselineStep, restored.baseline ? restored.baseline->profile() : profile);

    const Wide endPicos = TimeRange::of({0, profile.end}, profile.ticksPerMicro).toPicos;
    if (options.timeRange && options.timeRange->fromPicos >= endPicos) {
        options.timeRange.reset();
        dropped += tr("the time range");
    }
    if (options.at.picos > endPicos) {
        options.at = {};
        dropped += tr("the moment of memory");
    }
    std::erase_if(state.marks, [&](const TimeMark& mark) {
        if (mark.time.fromPicos > endPicos)
            dropped += tr("the mark %1").arg(shown(mark.name, 40));
        return mark.time.fromPicos > endPicos;
    });
    if (const std::size_t goneCount = state.lanes.keepOnlyThoseOf(*restored.recording))
        dropped += tr("the arrangement of %1").arg(countedText(static_cast<std::int64_t>(goneCount), "lane"));
    if (!options.pool.empty() && std::ranges::count(poolsOf(*restored.recording), options.pool, &Pool::name) == 0)
        dropped += tr("the pool %1").arg(shown(std::exchange(options.pool, {}), 40));
    if (!canFillTab(profile, state.place.tab))
        dropped += tr("the tab %1").arg(titleOfTab(std::exchange(state.place.tab, firstTabOf(profile))));
}

bool matchesRows(const WhatIf& whatIf, const RestoredWorkspace& restored, const Progress& progress)
{
    const Options& options = restored.saved.state.place.options;
    const Options alone{.step = options.step,
                        .foldLibrary = options.foldLibrary,
                        .mergeRepeats = options.mergeRepeats,
                        .whatIfs = {whatIf}};
    try {
        return predict({restored.recording, nullptr, &kCodeView, alone}, progress).unmatched.empty();
    } catch (const UsageError&) {
        return false;
    }
}

/// Drops the what-ifs and the filter that name no row.
void fitNames(RestoredWorkspace& restored, Progress& progress)
{
    Place& place = restored.saved.state.place;
    std::erase_if(place.options.whatIfs, [&](const WhatIf& whatIf) {
        const bool isGone = !matchesRows(whatIf, restored, progress);
        if (isGone)
            restored.saved.dropped += tr("the what-if on %1").arg(shown(whatIf.regex, 60));
        return isGone;
    });

    Options unfiltered = withoutRowFilters(place.options);
    unfiltered.accountTypes = Options().accountTypes;
    if (place.tab.view == nullptr || unfiltered == place.options)
        return;
    const Question asked{restored.recording, restored.baseline, place.tab.view,
                         optionsFor(place.tab.view, place.options)};
    try {
        if (answer(withoutWhatIfs(asked), progress).rows.size() > 1)
            return;
    } catch (const UsageError&) {
        // The tab itself says why it cannot answer.
        return;
    }
    place.options = unfiltered;
    place.options.baselineAccountTypes.clear();
    restored.saved.dropped += tr("the filter");
}

} // namespace

SavedWorkspace readSentWorkspace(const QString& path, const Inputs& openNow)
{
    SavedWorkspace saved = readWorkspace(path);
    const QDir folder = QFileInfo(path).absoluteDir();
    saved.recording = foundIn(folder, saved.recording);
    saved.baseline = foundIn(folder, saved.baseline);
    if (!canOpenAgain(saved.recording) && fileNamesOf(saved.recording) == fileNamesOf(openNow))
        saved.recording = openNow;
    if (saved.recording.empty())
        throw FileError(tr("%1: the workspace names no recording").arg(path).toStdString());
    if (!canOpenAgain(saved.recording))
        throw FileError(tr("%1: its recording %2 was not found. Put the two in one folder, or open the recording first")
                            .arg(path, titleOf(pathsOf(saved.recording)))
                            .toStdString());
    return saved;
}

RestoredWorkspace restoreOn(const IndexPtr& recording, SavedWorkspace saved, Progress& progress)
{
    const IndexPtr baseline = loadBaselineOf(saved, progress);
    RestoredWorkspace restored{std::move(saved), recording, baseline, baseline};
    progress.begin("Restoring the workspace", 0);
    applyStepMarker(restored, progress);
    fitPlaces(restored);
    fitNames(restored, progress);
    return restored;
}

QString noteOnDropped(const QStringList& dropped)
{
    constexpr qsizetype kMostNamed = 12;
    QStringList named = dropped.mid(0, kMostNamed);
    if (dropped.size() > kMostNamed)
        named += tr("%1 more").arg(dropped.size() - kMostNamed);
    return dropped.isEmpty() ? QString()
                             : tr("Dropped what no longer matches the recording: %1.").arg(named.join(", "));
}

} // namespace opscope

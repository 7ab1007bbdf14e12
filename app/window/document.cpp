#include "window/document.h"

#include "base/errors.h"
#include "base/remote_path.h"
#include "compare/differences.h"
#include "load/reduce.h"
#include "load/step_marker.h"
#include "widgets/qt_text.h"
#include "window/file_watch.h"
#include "window/nsight_export.h"
#include "window/workspace_keeper.h"

#include <QDir>

namespace opscope {

struct Document::Outcome {
    Inputs inputs;
    Intent intent = Intent::Open;
    /// Holds the loaded recording. It is null if the user must first choose among `choices`, or accept the `remedy`.
    IndexPtr index;
    std::vector<Recording> choices;
    QString remark;
    NsightRemedy remedy = NsightRemedy::None;
    QDateTime began = QDateTime::currentDateTimeUtc();
    /// Holds the baseline that was read again. It is null except after a reload during a comparison.
    IndexPtr baseline;
    /// Holds the workspace to show. It is none if the recording opens afresh.
    std::optional<RestoredWorkspace> restored;
    /// Holds the user's own workspace, if `restored` came from a file and takes its place.
    std::optional<SavedWorkspace> own;
};

namespace {

/// Works out what a comparison's notes rest on, so that the window's thread finds it ready.
void prepareNotes(const IndexPtr& recording, const IndexPtr& baseline)
{
    if (recording && baseline)
        warningsOf({recording, baseline, &kOpView});
}

} // namespace

QStringList pathsOf(const Inputs& inputs)
{
    QStringList paths;
    for (const auto* list : {&inputs.orderedRunMetadata, &inputs.paths}) {
        for (const std::string& path : *list) {
            const QString given = QFile::decodeName(path.c_str());
            paths += path == "-" || remotePathOf(path) ? given : QDir::cleanPath(QFileInfo(given).absoluteFilePath());
        }
    }
    return paths;
}

Inputs inputsOf(const QStringList& paths)
{
    Inputs inputs;
    for (const QString& path : paths)
        inputs.paths.push_back(QFile::encodeName(path).toStdString());
    return inputs;
}

QString titleOf(const QStringList& paths)
{
    const QString name = paths.value(0).section('/', -1, -1, QString::SectionSkipEmpty);
    const QString first = paths.value(0) == "-" ? Document::tr("standard input") : shown(name.toStdString());
    return paths.size() <= 1 ? first : Document::tr("%1 and %2 more").arg(first, QString::number(paths.size() - 1));
}

Document::Document(Workspace& workspace, QObject* parent)
    : QObject(parent), m_workspace(workspace), m_task(new LatestTask(this)), m_stepping(new LatestTask(this)),
      m_keeper(new WorkspaceKeeper(
          workspace, [this] { return savedWorkspace(); }, this)),
      m_watch(new FileWatch(this)), m_baselineWatch(new FileWatch(this))
{
    connect(&workspace, &Workspace::stepMarkerRequested, this, &Document::useAsStep);
    connect(&workspace, &Workspace::tracesRequested, this, &Document::openRanks);

    connect(m_watch, &FileWatch::changed, this, &Document::changedOnDisk);
    connect(m_baselineWatch, &FileWatch::changed, this, [this](const QString& path) {
        if (m_workspace.baseline())
            Q_EMIT changedOnDisk(path);
    });
}

Document::Outcome Document::work(Inputs inputs, Intent intent, const Inputs& extensible, Progress& progress)
{
    Outcome outcome{std::move(inputs), intent};
    std::vector<std::string>& paths = outcome.inputs.paths;
    const auto namesOf = [](const std::vector<std::string>& files) {
        QStringList names;
        for (const std::string& file : files)
            names += titleOf({toQt(file)});
        return names.size() <= 6 ? names.join(", ") : tr("%1 files").arg(names.size());
    };
    if (paths.size() == 1)
        outcome.remedy = nsightRemedyFor(toQt(paths[0]));
    if (outcome.remedy != NsightRemedy::None)
        return outcome;
    if (intent == Intent::Drop && !extensible.empty() && areAdditions(paths, progress)) {
        outcome.remark = tr("Added %1 to the open graph.").arg(namesOf(paths));
        outcome.intent = Intent::Reload;
        paths.insert(paths.begin(), extensible.paths.begin(), extensible.paths.end());
        outcome.inputs.orderedRunMetadata = extensible.orderedRunMetadata;
    } else if (intent != Intent::Reload && paths.size() == 1 && outcome.inputs.orderedRunMetadata.empty()) {
        const std::vector<std::string> companions = findCompanions(paths[0], progress);
        if (!companions.empty())
            outcome.remark = tr("Also opened %1, from the same folder.").arg(namesOf(companions));
        paths.insert(paths.end(), companions.begin(), companions.end());
    }
    try {
        const bool isBaseline = intent == Intent::Compare;
        outcome.index = std::make_shared<const ProfileIndex>(loadOrReduce(
            outcome.inputs, Reducing::LargeJobs, progress, {.keepArguments = !isBaseline, .keepForSql = !isBaseline}));
    } catch (const SeveralRecordings& several) {
        outcome.choices = several.recordings;
    }
    return outcome;
}

void Document::restoreInto(Outcome& outcome, std::optional<SavedWorkspace> sent, Progress& progress)
{
    if (!outcome.index || outcome.intent == Intent::Reload || outcome.intent == Intent::Compare)
        return;
    QStringList remarks{outcome.remark};
    std::optional<SavedWorkspace> kept;
    const QString keptPath = keptWorkspacePathOf(outcome.inputs);
    const bool isKept = canOpenAgain(outcome.inputs) && QFile::exists(keptPath);
    try {
        if (isKept)
            kept = readWorkspace(keptPath);
    } catch (const FileError& error) {
        remarks += tr("Your last workspace was not restored. %1").arg(shown(error.what()));
    }
    if (isKept && (sent || !kept))
        setAside(keptPath);
    if (sent && kept) {
        std::vector<TimeMark>& marks = sent->state.marks;
        for (const TimeMark& mark : kept->state.marks) {
            if (std::ranges::find(marks, mark) == marks.end())
                marks.push_back(mark);
        }
        outcome.own = kept;
    }
    if (sent || kept) {
        outcome.restored = restoreOn(outcome.index, sent ? *sent : *kept, progress);
        prepareNotes(outcome.restored->recording, outcome.restored->baseline);
        remarks += noteOnDropped(outcome.restored->saved.dropped);
    }
    outcome.remark = remarks.join(' ').trimmed();
}

void Document::load(Inputs inputs, Intent intent)
{
    m_keeper->flush();
    const bool isExtensible = m_workspace.index() && m_workspace.profile().isMadeOfParts;
    const QString title = titleOf(pathsOf(inputs));
    m_task->start(
        [inputs = std::move(inputs), intent, openNow = m_inputs, extensible = isExtensible ? m_inputs : Inputs(),
         compared = intent == Intent::Compare ? m_workspace.index() : nullptr](Progress& progress) {
            std::optional<SavedWorkspace> sent;
            if (namesWorkspace(inputs))
                sent = readSentWorkspace(pathsOf(inputs).back(), openNow);
            Outcome outcome =
                sent ? work(sent->recording, intent, {}, progress) : work(inputs, intent, extensible, progress);
            prepareNotes(compared, outcome.index);
            restoreInto(outcome, std::move(sent), progress);
            return outcome;
        },
        [this](Outcome outcome) { land(std::move(outcome)); });
    Q_EMIT loading(title);
}

void Document::restoreOwnWorkspace()
{
    if (!m_ownWorkspace)
        return;
    m_task->start(
        [recording = m_recording, own = *m_ownWorkspace](Progress& progress) {
            return restoreOn(recording, own, progress);
        },
        [this](RestoredWorkspace restored) {
            const QString remark = noteOnDropped(restored.saved.dropped);
            land({.inputs = m_inputs, .index = m_recording, .remark = remark, .restored = std::move(restored)});
            m_keeper->keepNow();
        });
}

SavedWorkspace Document::savedWorkspace() const
{
    return {m_inputs, m_workspace.baseline() ? m_baselineInputs : Inputs(), m_workspace.profile().steps.source.marker,
            m_workspace.state()};
}

void Document::reload()
{
    m_task->start(
        [inputs = m_inputs, baseline = m_workspace.baseline() ? m_baselineInputs : Inputs()](Progress& progress) {
            Outcome outcome = work(inputs, Intent::Reload, {}, progress);
            if (outcome.index && !baseline.empty())
                outcome.baseline = std::make_shared<const ProfileIndex>(
                    loadOrReduce(baseline, Reducing::LargeJobs, progress, {.keepArguments = false}));
            prepareNotes(outcome.index, outcome.baseline);
            return outcome;
        },
        [this](Outcome outcome) { land(std::move(outcome)); });
    Q_EMIT loading(titleOf(pathsOf(m_inputs)));
}

void Document::loadExportOf(const QString& report, Intent intent)
{
    m_task->start(
        [path = report.toStdString(), intent](Progress& progress) {
            Outcome outcome = work({{exportNsightReport(path, progress)}}, intent, {}, progress);
            restoreInto(outcome, {}, progress);
            return outcome;
        },
        [this](Outcome outcome) { land(std::move(outcome)); });
    Q_EMIT loading(titleOf({report}));
}

void Document::land(Outcome outcome)
{
    if (outcome.remedy != NsightRemedy::None)
        return Q_EMIT exportNeeded(pathsOf(outcome.inputs).front(), outcome.remedy == NsightRemedy::OpenExport,
                                   outcome.intent);
    if (!outcome.index)
        return Q_EMIT choiceNeeded(outcome.choices, outcome.intent);
    // A baseline that is no longer in use is freed on the task's thread, so that it does not stall the window.
    if (!m_workspace.baseline())
        m_task->discard(std::exchange(m_baseline, nullptr));
    const bool keepsSteps = outcome.intent == Intent::Reload || outcome.intent == Intent::Compare;
    std::string marker;
    if (keepsSteps && m_workspace.index())
        marker = m_stepping->isBusy() ? m_askedMarker : m_workspace.profile().steps.source.marker;
    const bool wasStepping = m_stepping->isBusy();
    m_stepping->cancel();
    IndexPtr previous = std::exchange(outcome.intent == Intent::Compare ? m_baseline : m_recording, outcome.index);
    if (outcome.intent == Intent::Compare) {
        m_baselineInputs = outcome.inputs;
        m_workspace.setBaseline(outcome.index);
    } else if (outcome.intent == Intent::Reload) {
        m_inputs = outcome.inputs;
        m_workspace.reopen(outcome.index, outcome.baseline);
    } else {
        landOpened(outcome);
    }
    (outcome.intent == Intent::Compare ? m_baselineWatch : m_watch)
        ->watch(outcome.index->profile().files, outcome.began);
    if (outcome.baseline) {
        m_baselineWatch->watch(outcome.baseline->profile().files, outcome.began);
        m_task->discard(std::exchange(m_baseline, outcome.baseline));
    }
    Q_EMIT loaded(outcome.intent, outcome.remark);
    if (outcome.own)
        Q_EMIT ownWorkspaceReplaced(outcome.remark);
    m_task->discard(std::move(previous));
    if (!marker.empty() || (wasStepping && outcome.intent == Intent::Compare))
        useAsStep(toQt(marker));
}

void Document::landOpened(Outcome& outcome)
{
    m_keeper->stop();
    m_inputs = outcome.inputs;
    m_ownWorkspace = outcome.own;
    if (const std::optional<RestoredWorkspace>& restored = outcome.restored) {
        m_baselineInputs = restored->saved.baseline;
        outcome.baseline = restored->baselineAsRead;
        m_workspace.restore(restored->recording, restored->baseline, restored->saved.state);
    } else {
        m_workspace.open(outcome.index);
    }
    m_keeper->start();
}

void Document::openRanks(const std::vector<std::string>& files, const Link& link)
{
    m_task->start(
        [files](Progress& progress) {
            Outcome ranks{.inputs = {files}};
            ranks.index = std::make_shared<const ProfileIndex>(
                loadProfile({files}, progress, {.keepForSql = true, .isPartOfJob = true}));
            restoreInto(ranks, {}, progress);
            return ranks;
        },
        [this, link](Outcome ranks) {
            m_wholeJob = {savedWorkspace(), m_recording, m_workspace.baseline(), m_baseline};
            land(std::move(ranks));
            m_workspace.follow(link);
            Q_EMIT ranksOpened();
        });
    Q_EMIT loading(titleOf(pathsOf({files})));
}

void Document::returnToJob()
{
    if (const std::optional<RestoredWorkspace> job = std::exchange(m_wholeJob, {}))
        land({.inputs = job->saved.recording, .index = job->recording, .restored = job});
}

void Document::useAsStep(const QString& regex)
{
    using Sides = std::pair<IndexPtr, IndexPtr>;
    const Sides asRead{m_recording, m_workspace.baseline() ? m_baseline : nullptr};
    m_askedMarker = regex.toStdString();
    m_stepping->start(
        [asRead, marker = m_askedMarker](Progress& progress) {
            progress.begin("Finding the steps", 0);
            const auto stepped = [&](const IndexPtr& side) {
                return side && !marker.empty() ? withStepMarker(*side, marker, progress) : side;
            };
            Sides sides(stepped(asRead.first), stepped(asRead.second));
            prepareNotes(sides.first, sides.second);
            return sides;
        },
        [this](const Sides& sides) {
            auto previous = std::make_shared<Sides>(m_workspace.index(), m_workspace.baseline());
            m_workspace.reopen(sides.first, m_workspace.baseline() ? sides.second : nullptr);
            m_stepping->discard(std::move(previous));
            const Profile& profile = m_workspace.profile();
            Q_EMIT m_workspace.notice(
                tr("The recording now has %1.").arg(countedText(std::ssize(profile.steps), "step")));
        });
}

std::vector<std::string> Document::inputWords() const
{
    std::vector<std::string> words;
    for (const QString& path : pathsOf({m_inputs.paths}))
        words.push_back(path.toStdString());
    if (!m_inputs.orderedRunMetadata.empty())
        words.push_back("--run_meta_path=" + pathsOf({m_inputs.orderedRunMetadata}).join(',').toStdString());
    std::ranges::move(baselineWords(), std::back_inserter(words));
    return words;
}

std::vector<std::string> Document::baselineWords() const
{
    std::vector<std::string> words;
    const bool usesBaseline = m_workspace.baseline() && m_workspace.tab() != kSqlTab;
    for (const QString& path : usesBaseline ? pathsOf(m_baselineInputs) : QStringList())
        words.push_back("--baseline=" + path.toStdString());
    return words;
}

QString Document::title() const
{
    const QString own = titleOf(pathsOf(m_inputs));
    return m_workspace.baseline() ? tr("%1 against %2").arg(own, titleOf(pathsOf(m_baselineInputs))) : own;
}

QStringList Document::notes() const
{
    QStringList texts;
    for (const std::string& note : notesOf(m_workspace.question(&kOpView)))
        texts += toQt(note);
    return texts;
}

} // namespace opscope

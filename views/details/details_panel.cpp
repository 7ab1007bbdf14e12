#include "views/details/details_panel.h"

#include "profile/frames.h"
#include "views/details/details_text.h"
#include "widgets/charts.h"
#include "widgets/labels.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"
#include "widgets/source_pane.h"

#include <QTextBrowser>
#include <QToolButton>

namespace opscope {

DetailsPanel::DetailsPanel(Workspace& workspace, QWidget* parent)
    : QSplitter(Qt::Vertical, parent), m_workspace(workspace), m_factsTask(new LatestTask(this)),
      m_sourceTask(new LatestTask(this)), m_text(new QTextBrowser), m_source(new SourcePane),
      m_sourceTitle(new ElidedLabel), m_edit(new QToolButton)
{
    m_text->setObjectName("details");
    m_text->setAccessibleName(tr("Details of the selection"));
    m_text->setOpenLinks(false);
    m_text->setAcceptDrops(false);
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->document()->setDocumentMargin(8);
    addWidget(m_text);
    addWidget(buildSourceBox());
    setSizes({650, 350});
    connect(m_text, &QTextBrowser::anchorClicked, this, &DetailsPanel::follow);
    connect(m_factsTask, &LatestTask::failed, m_text, &QTextBrowser::setPlainText);
    connect(&workspace, &Workspace::opened, this, [this] { m_foundPaths.clear(); });
    for (const auto signal : {&Workspace::selectionChanged, &Workspace::questionChanged, &Workspace::opened})
        connect(&workspace, signal, this, &DetailsPanel::refresh);
    refresh();
}

QSize DetailsPanel::sizeHint() const
{
    return {fontMetrics().horizontalAdvance('0') * 44, 400};
}

QWidget* DetailsPanel::buildSourceBox()
{
    auto* folder = new QToolButton;
    folder->setText(tr("Folder..."));
    folder->setToolTip(tr("Choose the folder that holds your source files"));
    m_edit->setObjectName("openInEditor");
    m_edit->setText(tr("Open in editor"));
    m_sourceTitle->setObjectName("sourceTitle");
    connect(folder, &QToolButton::clicked, this, &DetailsPanel::sourceFolderRequested);
    connect(m_edit, &QToolButton::clicked, this,
            [this] { Q_EMIT editorRequested(m_sourcePath, m_source->currentLine()); });
    auto* row = new QHBoxLayout;
    row->setContentsMargins(8, 0, 4, 2);
    row->addWidget(m_sourceTitle, 1);
    row->addWidget(folder);
    row->addWidget(m_edit);
    auto* box = new QWidget;
    stackTightly(box, {m_source})->insertLayout(0, row);
    return box;
}

void DetailsPanel::setSourceFolder(const QString& folder)
{
    m_sourceFolder = folder;
    m_foundPaths.clear();
    showFrame(m_frame);
}

void DetailsPanel::refresh()
{
    const Selection& selection = m_workspace.selection();
    showFrame(selection.frame);
    if (selection.empty()) {
        m_factsTask->cancel();
        m_text->clear();
        return;
    }
    m_factsTask->start([index = m_workspace.index(), selection,
                        options = m_workspace.options()](Progress&) { return gatherFacts(index, selection, options); },
                       [this](const SelectionFacts& facts) { showFacts(facts); });
}

void DetailsPanel::showFacts(const SelectionFacts& facts)
{
    const auto addPicture = [&](const char* name, const std::vector<double>& values) {
        if (!values.empty())
            m_text->document()->addResource(QTextDocument::ImageResource, QUrl(name),
                                            sparkBars(values, {168, 28}, devicePixelRatioF()));
    };
    m_text->clear();
    if (facts.ops) {
        addPicture("lengths", facts.ops->histogram);
        addPicture("steps", facts.ops->microsPerStep);
    }
    m_text->setHtml(detailsText(facts));
}

void DetailsPanel::showFrame(FrameId frame)
{
    m_frame = frame;
    if (!frame || !m_workspace.profile().frames[frame].file) {
        m_sourceTask->cancel();
        widget(1)->hide();
        return;
    }
    const StringId file = m_workspace.profile().frames[frame].file;
    std::optional<std::string> knownPath;
    if (const auto found = m_foundPaths.find(file); found != m_foundPaths.end())
        knownPath = found->second;
    m_sourceTask->start(
        [index = m_workspace.index(), options = m_workspace.options(), file, folder = m_sourceFolder.toStdString(),
         knownPath](Progress& progress) {
            const std::string path =
                knownPath ? *knownPath : findSource(index->profile().strings[file], folder, progress);
            return openSource(index, file, path, options, progress);
        },
        [this, frame, file](SourceFile source) {
            m_foundPaths[file] = source.path;
            const Profile& profile = m_workspace.profile();
            m_sourcePath = toQt(source.path);
            const QString ifFound = source.hasChanged ? tr(" (as recorded; the file has changed)") : QString();
            m_sourceTitle->setText(shown(placeOf(profile, frame)) +
                                   (source.path.empty() ? tr(" (file not found)") : ifFound));
            m_edit->setVisible(!source.path.empty());
            widget(1)->show();
            m_source->showLine(std::move(source), profile.frames[frame].line);
        });
}

void DetailsPanel::follow(const QUrl& link)
{
    if (m_factsTask->isBusy())
        return;
    const std::size_t index = link.path().toUInt();
    if (link.scheme() == "frame") {
        showFrame(FrameId(index));
    } else if (link.scheme() == "scope") {
        m_workspace.reveal(&kScopeView);
    } else if (link.scheme() == "peak") {
        Q_EMIT peakRequested();
    } else {
        m_workspace.select(link.scheme() == "op" ? Selection::ofOp(m_workspace.profile(), OpId(index))
                                                 : Selection::ofSlice(m_workspace.profile(), SliceId(index)));
        m_workspace.reveal(m_workspace.tab());
    }
}

void DetailsPanel::changeEvent(QEvent* event)
{
    QSplitter::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && count() == 2)
        refresh();
}

} // namespace opscope

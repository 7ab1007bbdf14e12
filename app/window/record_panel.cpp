#include "window/record_panel.h"

#include "base/errors.h"
#include "base/words.h"
#include "command/record_request.h"
#include "widgets/output_pane.h"
#include "widgets/qt_text.h"
#include "window/dialogs.h"
#include "window/record_run.h"
#include "window/settings.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSplitter>

namespace opscope {

RecordPanel::RecordPanel()
    : QDockWidget(tr("Record")), m_run(new RecordRun(this)), m_command(new QLineEdit), m_folder(new QLineEdit),
      m_options(new QLineEdit), m_stopsProgram(new QCheckBox(tr("End the program once it has been recorded"))),
      m_record(new QPushButton(tr("Record"))), m_recordAgain(new QPushButton(tr("Record Again"))),
      m_stop(new QPushButton(tr("Stop"))), m_status(new QLabel), m_output(new OutputPane)
{
    setObjectName("recordDock");
    setFeatures(QDockWidget::DockWidgetClosable);
    const Settings settings;
    m_command->setText(settings.value("record/command").toString());
    m_folder->setText(settings.value("record/folder", QDir::currentPath()).toString());
    m_options->setText(settings.value("record/options").toString());
    m_stopsProgram->setChecked(settings.value("record/stop").toBool());
    m_lastRecording = settings.value("record/last").toString();

    m_output->setObjectName("recordOutput");
    m_output->setAccessibleName(tr("The program's output"));
    m_output->setPlaceholderText(tr("What the program prints is shown here."));
    auto* halves = new QSplitter;
    halves->addWidget(buildForm());
    halves->addWidget(m_output);
    halves->setChildrenCollapsible(false);
    halves->setSizes({2000, 3000});
    setWidget(halves);

    for (const QLineEdit* field : {m_command, m_folder, m_options})
        connect(field, &QLineEdit::returnPressed, m_record, &QPushButton::click);
    connect(m_command, &QLineEdit::textChanged, this, &RecordPanel::showState);
    connect(m_record, &QPushButton::clicked, this, [this] { record({}); });
    connect(m_recordAgain, &QPushButton::clicked, this, &RecordPanel::recordAgain);
    connect(m_stop, &QPushButton::clicked, this, &RecordPanel::stop);
    connect(m_run, &RecordRun::printed, m_output, &OutputPane::print);
    connect(m_run, &RecordRun::recorded, this, &RecordPanel::onRecorded);
    connect(m_run, &RecordRun::ended, this, [this](const QString& outcome, const QString& failure) {
        m_status->setText(outcome);
        showState();
        if (!failure.isEmpty())
            Q_EMIT failed(failure.left(1).toUpper() + failure.mid(1));
    });
    showState();
}

QWidget* RecordPanel::buildForm()
{
    const std::initializer_list<std::pair<QWidget*, const char*>> names{
        {m_command, "recordCommand"}, {m_folder, "recordFolder"},     {m_options, "recordOptions"},
        {m_record, "recordButton"},   {m_recordAgain, "againButton"}, {m_stop, "stopButton"},
        {m_status, "recordStatus"},   {m_stopsProgram, "recordStops"}};
    for (const auto& [widget, name] : names)
        widget->setObjectName(name);
    m_command->setPlaceholderText("python train.py");
    m_command->setToolTip(tr("A line for the shell, such as .venv/bin/python train.py or torchrun train.py"));
    m_folder->setToolTip(tr("The command runs here, and each recording gets a new folder here"));
    m_options->setPlaceholderText(tr("such as --steps=10 or --step_function=train_step"));
    m_recordAgain->setToolTip(tr("Record, and compare with the last recording"));
    m_status->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    auto* browse = new QPushButton(tr("Choose..."));
    connect(browse, &QPushButton::clicked, this, [this] {
        dialogs::chooseFiles(this, tr("Folder to Run In"), QFileDialog::Directory,
                             [this](const QStringList& folders) { m_folder->setText(folders.value(0)); });
    });
    auto* folderRow = new QHBoxLayout;
    folderRow->addWidget(m_folder);
    folderRow->addWidget(browse);
    auto* folderLabel = new QLabel(tr("Folder"));
    folderLabel->setBuddy(m_folder);
    auto* buttons = new QHBoxLayout;
    for (QPushButton* button : {m_record, m_recordAgain, m_stop})
        buttons->addWidget(button);
    buttons->addStretch();

    auto* form = new QWidget;
    auto* rows = new QFormLayout(form);
    rows->addRow(tr("Command"), m_command);
    rows->addRow(folderLabel, folderRow);
    rows->addRow(tr("Options"), m_options);
    rows->addRow(QString(), m_stopsProgram);
    rows->addRow(QString(), buttons);
    rows->addRow(QString(), m_status);
    return form;
}

void RecordPanel::ask()
{
    show();
    raise();
    m_command->setFocus();
    m_command->selectAll();
}

bool RecordPanel::isRunning() const
{
    return m_run->isRunning();
}

bool RecordPanel::canRecordAgain() const
{
    return m_record->isEnabled() && !m_lastRecording.isEmpty();
}

void RecordPanel::recordAgain()
{
    record(QFileInfo::exists(m_lastRecording) ? m_lastRecording : QString());
}

void RecordPanel::stop()
{
    m_run->stop();
    showState();
}

void RecordPanel::record(const QString& baseline)
{
    show();
    raise();
    QString folder = m_folder->text().trimmed();
    if (folder == "~" || folder.startsWith("~/"))
        folder.replace(0, 1, QDir::homePath());
    if (!QFileInfo(folder).isDir())
        return Q_EMIT failed(tr("There is no folder %1 to run the command in.").arg(shown(folder.toStdString())));
    QStringList options;
    try {
        std::vector<std::string> words = splitWords(m_options->text().toStdString());
        for (const std::string& word : words)
            options += toQt(word);
        words.insert(words.end(), {"--", "command"});
        if (const RecordRequest request = parseRecordRequest(words); request.command.size() > 1)
            throw UsageError(request.command.front() + " is no option");
    } catch (const UsageError& error) {
        return Q_EMIT failed(tr("The options are wrong: %1").arg(shown(error.what())));
    }
    if (m_stopsProgram->isChecked())
        options += "--stop";

    Settings settings;
    settings.setValue("record/command", m_command->text());
    settings.setValue("record/folder", m_folder->text());
    settings.setValue("record/options", m_options->text());
    settings.setValue("record/stop", m_stopsProgram->isChecked());
    m_baseline = baseline;
    m_output->startOver();
    m_status->setText(tr("Waiting for steady steps..."));
    m_run->start(m_command->text(), folder, options);
    showState();
}

void RecordPanel::onRecorded(const QString& path)
{
    m_lastRecording = path;
    Settings().setValue("record/last", path);
    m_status->setText(tr("Recorded. The program goes on."));
    Q_EMIT recorded(path, m_baseline);
}

void RecordPanel::showState()
{
    m_record->setEnabled(!isRunning() && !m_command->text().trimmed().isEmpty());
    m_recordAgain->setEnabled(canRecordAgain());
    m_stop->setEnabled(isRunning());
    m_stop->setText(isRunning() && m_run->isStopping() ? tr("Kill") : tr("Stop"));
    Q_EMIT stateChanged();
}

} // namespace opscope

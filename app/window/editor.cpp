#include "window/editor.h"

#include "widgets/qt_text.h"
#include "window/dialogs.h"
#include "window/main_window.h"
#include "window/settings.h"

#include <QFileInfo>
#include <QProcess>

namespace opscope {

QStringList editorCommand(const QString& pattern, const QString& path, int line)
{
    QStringList words = QProcess::splitCommand(pattern.contains("%f") ? pattern : pattern + " %f");
    // The path is made absolute, so that the editor cannot take it for an option.
    for (QString& word : words)
        word.replace("%l", QString::number(line)).replace("%f", QFileInfo(path).absoluteFilePath());
    return words;
}

void askForEditor(MainWindow& window, const std::function<void(const QString&)>& then)
{
    const auto store = [then](const QString& pattern) {
        Settings().setValue("editor", pattern.trimmed());
        if (then && !pattern.trimmed().isEmpty())
            then(pattern);
    };
    dialogs::askText(&window, tr("Editor Command"), tr("The command that opens file %f at line %l:"),
                     Settings().value("editor", "code --goto %f:%l").toString(), store);
}

void openInEditor(MainWindow& window, const QString& path, int line)
{
    const auto run = [&window, path, line](const QString& pattern) {
        const QStringList words = editorCommand(pattern, path, line);
        if (!QProcess::startDetached(words.value(0), words.mid(1)))
            window.complain(tr("%1 could not be started. File > Editor Command changes it.").arg(words.value(0)));
    };
    if (const QString pattern = Settings().value("editor").toString(); !pattern.isEmpty())
        run(pattern);
    else
        askForEditor(window, run);
}

} // namespace opscope

#include "window/dialogs.h"

#include "window/settings.h"

#include <QDialogButtonBox>
#include <QInputDialog>
#include <QLabel>
#include <QListWidget>
#include <QTextBrowser>
#include <QVBoxLayout>

namespace opscope::dialogs {
namespace {

QFileDialog* fileDialog(QWidget* parent, const QString& title, const std::function<void(const QStringList&)>& use)
{
    auto* dialog = new QFileDialog(parent, title, Settings().value("folder").toString());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &QDialog::accepted, parent, [dialog, use] {
        Settings().setValue("folder", dialog->directory().absolutePath());
        use(dialog->selectedFiles());
    });
    return dialog;
}

QDialog* dialogAround(QWidget* parent, const QString& title, std::initializer_list<QWidget*> parts,
                      QDialogButtonBox::StandardButtons kinds)
{
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    auto* layout = new QVBoxLayout(dialog);
    for (QWidget* part : parts)
        layout->addWidget(part);
    auto* buttons = new QDialogButtonBox(kinds);
    layout->addWidget(buttons);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    return dialog;
}

} // namespace

void chooseFiles(QWidget* parent, const QString& title, QFileDialog::FileMode mode,
                 const std::function<void(const QStringList&)>& use)
{
    QFileDialog* dialog = fileDialog(parent, title, use);
    dialog->setFileMode(mode);
    dialog->open();
}

void chooseNewFile(QWidget* parent, const QString& title, const QString& suggestedName,
                   const std::function<void(const QString&)>& use)
{
    QFileDialog* dialog = fileDialog(parent, title, [use](const QStringList& paths) { use(paths.value(0)); });
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->selectFile(suggestedName);
    dialog->open();
}

void chooseFromList(QWidget* parent, const QString& title, const QString& question, const QStringList& choices,
                    const std::function<void(int)>& use)
{
    auto* list = new QListWidget;
    list->addItems(choices);
    list->setCurrentRow(0);
    list->setAccessibleName(question);
    QDialog* dialog =
        dialogAround(parent, title, {new QLabel(question), list}, QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    QObject::connect(list, &QListWidget::itemDoubleClicked, dialog, &QDialog::accept);
    QObject::connect(dialog, &QDialog::accepted, parent, [list, use] { use(list->currentRow()); });
    dialog->resize(560, 340);
    dialog->open();
}

void askText(QWidget* parent, const QString& title, const QString& question, const QString& initial,
             const std::function<void(const QString&)>& use)
{
    auto* dialog = new QInputDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    dialog->setLabelText(question);
    dialog->setTextValue(initial);
    QObject::connect(dialog, &QInputDialog::textValueSelected, parent, use);
    dialog->open();
}

void showPage(QWidget* parent, const QString& title, const QString& richText)
{
    auto* text = new QTextBrowser;
    text->document()->setDocumentMargin(16);
    text->setHtml(richText);
    text->setAccessibleName(title);
    QDialog* dialog = dialogAround(parent, title, {text}, QDialogButtonBox::Close);
    dialog->resize(720, 600);
    dialog->show();
}

} // namespace opscope::dialogs

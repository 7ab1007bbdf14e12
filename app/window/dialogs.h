#pragma once

#include <QFileDialog>

#include <functional>

/// Dialogs that do not block: each calls back if the user accepts, and deletes itself.
namespace opscope::dialogs {

void chooseFiles(QWidget* parent, const QString& title, QFileDialog::FileMode mode,
                 const std::function<void(const QStringList&)>& use);
void chooseNewFile(QWidget* parent, const QString& title, const QString& suggestedName,
                   const std::function<void(const QString&)>& use);
void chooseFromList(QWidget* parent, const QString& title, const QString& question, const QStringList& choices,
                    const std::function<void(int)>& use);
void askText(QWidget* parent, const QString& title, const QString& question, const QString& initial,
             const std::function<void(const QString&)>& use);
/// A window of rich text that stays beside the main one.
void showPage(QWidget* parent, const QString& title, const QString& richText);

} // namespace opscope::dialogs

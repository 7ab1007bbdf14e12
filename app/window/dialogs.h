#pragma once

#include <QFileDialog>

#include <functional>

/// These dialogs do not block. Each calls `use` if the user accepts, and deletes itself when it closes.
namespace opscope::dialogs {

void chooseFiles(QWidget* parent, const QString& title, QFileDialog::FileMode mode,
                 const std::function<void(const QStringList&)>& use);
void chooseNewFile(QWidget* parent, const QString& title, const QString& suggestedName,
                   const std::function<void(const QString&)>& use);
void chooseFromList(QWidget* parent, const QString& title, const QString& question, const QStringList& choices,
                    const std::function<void(int)>& use);
void askText(QWidget* parent, const QString& title, const QString& question, const QString& initial,
             const std::function<void(const QString&)>& use);
/// Shows rich text in a window that stays open beside the main one.
void showPage(QWidget* parent, const QString& title, const QString& richText);

} // namespace opscope::dialogs

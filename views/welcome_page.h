#pragma once

#include <QWidget>

class QVBoxLayout;

namespace opscope {

/// The window shows this page while nothing is open.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    struct Entry {
        QString title;
        QString description;
        QStringList paths;
    };

    WelcomePage(const QList<Entry>& samples, const QList<Entry>& recent, QWidget* parent = nullptr);

Q_SIGNALS:
    void browseRequested();
    void recordRequested();
    void chosen(const QStringList& paths);

private:
    QWidget* buildInvitation();
    void addCards(QVBoxLayout* column, const QString& heading, const QList<Entry>& entries, int lineCount);
};

} // namespace opscope

#pragma once

#include "profile/profile.h"

#include <QComboBox>

namespace opscope {

/// Lets the user choose the mean, the sum or one step of a recording. An entry's data is its spelling for `-step`.
/// Entries are worded only when they are shown, since a server's recording may have a hundred thousand steps.
class StepBox : public QComboBox {
    Q_OBJECT

public:
    explicit StepBox(QWidget* parent = nullptr);

    void setProfile(const Profile& profile);
    /// Shows the entry that `spelling` stands for.
    void showChoice(QString spelling, bool hasTimeRange);

private:
    class Entries;

    Entries* m_entries;
    QString m_defaultSpelling;
};

} // namespace opscope

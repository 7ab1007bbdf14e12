#pragma once

#include "profile/profile.h"
#include "query/options.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QGridLayout;
class QHBoxLayout;
class QLabel;
class QToolButton;

namespace opscope {

class OptionField;
class StepBox;

/// Edits the one filter that all tabs share. It applies as the user types, and a wrong field is marked and changes
/// nothing. Each filter whose field is out of sight has a chip that drops it.
class FilterBar : public QWidget {
    Q_OBJECT

public:
    /// An empty field stands for its value in `defaults`.
    explicit FilterBar(const Options& defaults, QWidget* parent = nullptr);

    /// Lists the steps of `profile`.
    void setProfile(const Profile& profile);
    void setOptions(const Options& options);
    /// Disables the fields that only hide rows, for a tab that has none.
    void setHidesRows(bool hidesRows);
    /// Puts a widget, such as the toolbar, before the first box.
    void putInFront(QWidget* widget);
    void focusShowField();

Q_SIGNALS:
    void edited(const opscope::Options& options);
    void resetRequested();
    /// The user has pressed Enter in a field, and is done with it.
    void entered();
    void commandPasted(const QString& command);

private:
    OptionField* addField(std::string_view option, const QString& title, const QString& hint);
    QCheckBox* addSwitch(std::string_view option, const QString& title);
    void addChip(std::string_view option, const QString& title);
    void addCombo(QComboBox* combo, std::string_view option, const QString& title);
    void buildMainRow();
    void showChips();
    void buildMore(QGridLayout* grid);
    void commit(std::string_view option, const QString& value);
    void showState();

    Options m_defaults;
    Options m_options;
    std::vector<OptionField*> m_fields;
    std::vector<QCheckBox*> m_switches;
    StepBox* m_step;
    QComboBox* m_basis;
    QHBoxLayout* m_mainRow;
    QHBoxLayout* m_chipRow;
    QWidget* m_chipBox;
    /// Holds each chip with the title of its option.
    std::vector<std::pair<QToolButton*, QString>> m_chips;
    QToolButton* m_reset;
    QToolButton* m_more;
    QWidget* m_morePanel;
    QLabel* m_problem;
};

} // namespace opscope

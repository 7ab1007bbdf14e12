#include "support/simulated_snapshot.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <variant>

namespace opscope::test {
namespace {

std::string littleEndian(std::int64_t value, int byteCount)
{
    std::string bytes;
    for (int i = 0; i < byteCount; ++i)
        bytes += static_cast<char>(value >> (8 * i));
    return bytes;
}

} // namespace

std::string pickled(QString json)
{
    const QJsonDocument document = QJsonDocument::fromJson(json.replace('\'', '"').toUtf8());
    if (document.isNull())
        qFatal("the test's JSON has a mistake");
    // This stack holds what is still to be written: values, and the instructions that close containers.
    std::vector<std::variant<QJsonValue, char>> pending{document.isArray() ? QJsonValue(document.array())
                                                                           : QJsonValue(document.object())};
    std::string out = "\x80\x04";
    while (!pending.empty()) {
        const auto next = pending.back();
        pending.pop_back();
        if (const char* instruction = std::get_if<char>(&next)) {
            out += *instruction;
            continue;
        }
        const QJsonValue value = std::get<QJsonValue>(next);
        QJsonArray items = value.toArray();
        for (const QString& key : value.toObject().keys())
            items << key << value[key];
        if (value.isString()) {
            out += "X" + littleEndian(value.toString().toUtf8().size(), 4) + value.toString().toStdString();
        } else if (value.isDouble()) {
            out += "\x8a\x08" + littleEndian(value.toInteger(), 8);
        } else {
            out += value.isObject() ? "}(" : "](";
            pending.emplace_back(value.isObject() ? 'u' : 'e');
            for (qsizetype i = items.size() - 1; i >= 0; --i)
                pending.emplace_back(items.at(i));
        }
    }
    return out + ".";
}

std::string fragmentedSnapshot(bool hasTimes)
{
    QString json = R"({'segments': [{'device': 0, 'address': 0, 'total_size': 1000000000, 'blocks': [
        {'address': 0, 'size': 100000256, 'requested_size': 100000000, 'state': 'active_allocated', 'frames': []},
        {'address': 100000256, 'size': 300000256, 'state': 'inactive'},
        {'address': 400000512, 'size': 300000256, 'requested_size': 300000000, 'state': 'active_allocated'}]}],
      'device_traces': [[
        {'action': 'alloc', 'addr': 100000256, 'size': 300000000, 'time_us': 1000, 'frames': FORWARD},
        {'action': 'alloc', 'addr': 400000512, 'size': 300000000, 'time_us': 2000, 'frames': FORWARD},
        {'action': 'free_requested', 'addr': 100000256, 'size': 300000000, 'time_us': 3000},
        {'action': 'free_completed', 'addr': 100000256, 'size': 300000000, 'time_us': 3000},
        {'action': 'oom', 'size': 400000000, 'device_free': 5000000, 'time_us': 4000,
         'frames': [{'filename': 'train.py', 'line': 30, 'name': 'loss'}]}]]})";
    json.replace("FORWARD", "[{'filename': 'ops.cpp', 'line': 0, 'name': 'at::_ops::add_Tensor::call'},"
                            " {'filename': 'model.py', 'line': 7, 'name': 'forward'}, {'filename': 'train.py', 'line': "
                            "20, 'name': 'step'}]");
    return pickled(hasTimes ? json : json.replace("time_us", "unknown"));
}

} // namespace opscope::test

// One reviewed session from C++, with the reviewer on a thread of its own. Usage: session PROJECT
#include <future>
#include <iostream>
#include <loop_station.hpp>

static void review(const loop::Station &station) {
    const auto turn = station.call("wait", {{"agent", "REVIEWER"}, {"timeout", "1m"}});
    if (turn.at("/action") != "review") return;
    station.call("review", {{"agent", "REVIEWER"},
                            {"session", std::stoi(turn.at("/session"))},
                            {"text", "The timings hold."}});
}

int main(int argc, char **argv) try {
    const auto station = loop::Station::init(argc > 1 ? argv[1] : "project",
                                             {{"goal", "Speed up the solver"},
                                              {"max_sessions", 3},
                                              {"evidence", loop::List{"time per solve"}},
                                              {"reviewers", loop::List{"REVIEWER"}}});
    const auto step = [&](const std::string &op, loop::Fields fields) {
        fields.emplace("agent", "HARNESS");
        return station.call(op, fields);
    };

    step("start", {{"axis", "tile size"}});
    step("submit", {{"report", "Tiles of 64 beat the \"auto\" setting."}, {"proposal", "Try 128."}});
    step("ready", {{"analysis", "Three runs agree."}});

    const loop::Fields keep{{"decision", "keep"}, {"reason", "It is faster."}};
    try {
        step("decide", keep);
    } catch (const loop::Refusal &refusal) {
        std::cout << "before the review: " << refusal.code() << '\n';
    }

    auto reviewer = std::async(std::launch::async, review, station);
    step("wait", {});
    reviewer.get();
    step("decide", keep);
    std::cout << "audit ok: " << station.call("audit").at("/ok") << '\n';
} catch (const loop::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}

// What the corpus cannot reach: bad pointers and bytes, memory, cancelling and threads.
#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <loop_station.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOW "2026-03-02T09:00:00Z"
#define INIT                                                                                  \
    "{\"op\": \"init\", \"goal\": \"Less loss\", \"max_sessions\": 2, \"evidence\": [\"loss\"], " \
    "\"reviewers\": [\"CRITIC\"]}"

static char *answer;

// The call gives this result, and an answer that holds this text.
#define EXPECT(call, result, text) expect(call, LOOP_STATION_##result, text, __LINE__)

static void expect(loop_station_result got, loop_station_result wanted, const char *text, int line) {
    if (got != wanted || (text ? !answer || !strstr(answer, text) : answer != NULL)) {
        fprintf(stderr, "line %d: result %d, answer %s\n", line, got, answer ? answer : "NULL");
        exit(1);
    }
    loop_station_string_free(answer);
}

static loop_station *locked_in_memory(void) {
    loop_station *station;
    EXPECT(loop_station_from_files(NULL, 0, &station, &answer), OK, NULL);
    EXPECT(loop_station_call(station, INIT, &answer), OK, "FRAME LOCKED");
    return station;
}

static void null_pointers_are_errors(void) {
    loop_station *station = locked_in_memory(), *other = station;
    loop_station_file no_path = {NULL, "", 0}, no_content = {"a", NULL, 1};
    uint8_t *content;
    size_t size;
    EXPECT(loop_station_at(NULL, &other, &answer), NULL_ARGUMENT, "`dir`");
    assert(other == NULL);
    EXPECT(loop_station_open(".", NULL, &answer), NULL_ARGUMENT, "`station`");
    EXPECT(loop_station_from_files(NULL, 1, &other, &answer), NULL_ARGUMENT, "`files`");
    EXPECT(loop_station_from_saved(NULL, &other, &answer), NULL_ARGUMENT, "`saved`");
    EXPECT(loop_station_export(station, NULL, &other, &answer), NULL_ARGUMENT, "`dir`");
    EXPECT(loop_station_with_time(NULL, NOW, &other, &answer), NULL_ARGUMENT, "`original`");
    EXPECT(loop_station_with_time(station, NULL, &other, &answer), NULL_ARGUMENT, "`now`");
    EXPECT(loop_station_call(NULL, INIT, &answer), NULL_ARGUMENT, "`station`");
    EXPECT(loop_station_call(station, NULL, &answer), NULL_ARGUMENT, "`command`");
    EXPECT(loop_station_save(NULL, &answer), NULL_ARGUMENT, "`station`");
    EXPECT(loop_station_write_file(station, "a", NULL, 1, &answer), NULL_ARGUMENT, "`content`");
    EXPECT(loop_station_read_file(station, "a", NULL, &size, &answer), NULL_ARGUMENT, "`content`");
    EXPECT(loop_station_read_file(station, "a", &content, NULL, &answer), NULL_ARGUMENT, "`size`");
    EXPECT(loop_station_execute(NULL, 1, NOW, INIT, &answer), NULL_ARGUMENT, "`files`");
    EXPECT(loop_station_execute(&no_path, 1, NOW, INIT, &answer), NULL_ARGUMENT, "`path`");
    EXPECT(loop_station_execute(&no_content, 1, NOW, INIT, &answer), NULL_ARGUMENT, "`content`");
    EXPECT(loop_station_quote(NULL, &answer), NULL_ARGUMENT, "`plain`");
    EXPECT(loop_station_get("{}", NULL, &answer), NULL_ARGUMENT, "`pointer`");
    assert(loop_station_call(station, "{\"op\": \"status\"}", NULL) == LOOP_STATION_OK);
    loop_station_free(NULL);
    loop_station_string_free(NULL);
    loop_station_bytes_free(NULL, 0);
    loop_station_free(station);
}

static void bad_text_is_named(void) {
    loop_station *station = locked_in_memory(), *other;
    EXPECT(loop_station_call(station, "{\"op\": \"\xff\"}", &answer), INVALID_UTF8, "`command`");
    EXPECT(loop_station_at("\xc3", &other, &answer), INVALID_UTF8, "`dir`");
    EXPECT(loop_station_call(station, "{\"op\": ", &answer), REFUSED, "not JSON");
    EXPECT(loop_station_call(station, "[]", &answer), REFUSED, "names no operation");
    EXPECT(loop_station_call(station, "{\"op\": \"strat\"}", &answer), REFUSED, "start");
    EXPECT(loop_station_call(station, "{\"op\": \"start\", \"agnet\": 1}", &answer), REFUSED, "agnet");
    EXPECT(loop_station_with_time(station, "soon", &other, &answer), REFUSED, "invalid_input");
    EXPECT(loop_station_from_saved("{}", &other, &answer), REFUSED, "unreadable");
    static char deep[100001];
    memset(deep, '[', sizeof deep - 1);
    EXPECT(loop_station_call(station, deep, &answer), REFUSED, "not JSON");
    loop_station_free(station);
}

static void folders_can_fail(void) {
    loop_station *station;
    EXPECT(loop_station_open(".", &station, &answer), REFUSED, "no_loop");
    fclose(fopen("a-file", "w"));
    EXPECT(loop_station_at("a-file/project", &station, &answer), OK, NULL);
    EXPECT(loop_station_call(station, INIT, &answer), IO, "\"code\":\"io\"");
    EXPECT(loop_station_save(station, &answer), REFUSED, "not in memory");
    loop_station_free(station);
}

static void json_is_quoted_and_picked(void) {
    EXPECT(loop_station_quote("\"안녕\"\n", &answer), OK, "\"\\\"안녕\\\"\\n\"");
    EXPECT(loop_station_get("{\"a\": [1, \"x\\ny\"]}", "/a/1", &answer), OK, "x\ny");
    EXPECT(loop_station_get("{\"a\": [1, true]}", "/a", &answer), OK, "[1,true]");
    EXPECT(loop_station_get("{\"a\": null}", "/a", &answer), NOT_FOUND, "not_found");
    EXPECT(loop_station_get("\"a\\u0000b\"", "", &answer), REFUSED, "NUL");
}

static void memory_is_saved_and_restored(void) {
    loop_station *station = locked_in_memory(), *restored;
    char *saved;
    uint8_t *content;
    size_t size;
    EXPECT(loop_station_write_file(station, "out/weights", "\0\xff\0", 3, &answer), OK, NULL);
    EXPECT(loop_station_write_file(station, "out/empty", NULL, 0, &answer), OK, NULL);
    assert(loop_station_save(station, &saved) == LOOP_STATION_OK);
    loop_station_free(station);
    EXPECT(loop_station_from_saved(saved, &restored, &answer), OK, NULL);
    loop_station_string_free(saved);
    EXPECT(loop_station_call(restored, "{\"op\": \"status\"}", &answer), OK, "Less loss");
    EXPECT(loop_station_read_file(restored, "out/weights", &content, &size, &answer), OK, NULL);
    assert(size == 3 && memcmp(content, "\0\xff\0", 3) == 0);
    loop_station_bytes_free(content, size);
    EXPECT(loop_station_read_file(restored, "out/empty", &content, &size, &answer), OK, NULL);
    assert(size == 0);
    loop_station_bytes_free(content, size);
    EXPECT(loop_station_read_file(restored, "out/no", &content, &size, &answer), NOT_FOUND, "out/no");
    assert(content == NULL);
    loop_station_free(restored);
}

static void the_kernel_runs_without_a_handle(void) {
    EXPECT(loop_station_execute(NULL, 0, NOW, INIT, &answer), OK, "loop_station/contract.json");
    const char *text = "{\"frame_locked\": true, \"goal\": \"Lent\", \"budget\": {\"max_sessions\": 1}}";
    loop_station_file contract = {"loop_station/contract.json", text, strlen(text)};
    EXPECT(loop_station_execute(&contract, 1, NOW, "{\"op\": \"status\"}", &answer), OK, "Lent");
    EXPECT(loop_station_execute(&contract, 1, NOW, "{\"op\": \"log\"}", &answer), OK, "\"change\":[]");
}

static bool on_third_poll(void *polls) { return ++*(int *)polls == 3; }

static void a_wait_is_bounded_or_cancelled(void) {
    loop_station *station = locked_in_memory();
    const char *forever = "{\"op\": \"wait\", \"agent\": \"CRITIC\"}";
    int polls = 0;
    EXPECT(loop_station_call_until(station, forever, on_third_poll, &polls, &answer), CANCELLED,
           "cancelled");
    assert(polls == 3);
    const char *bounded = "{\"op\": \"wait\", \"agent\": \"CRITIC\", \"timeout\": 0.05}";
    EXPECT(loop_station_call(station, bounded, &answer), OK, "\"action\":\"standby\"");
    loop_station_free(station);
}

static void *await_review(void *station) {
    char *reply;
    loop_station_call(station, "{\"op\": \"wait\", \"agent\": \"CRITIC\"}", &reply);
    return reply;
}

static void threads_share_a_handle(void) {
    loop_station *station = locked_in_memory();
    pthread_t reviewer;
    assert(pthread_create(&reviewer, NULL, await_review, station) == 0);
    const char *steps[] = {
        "{\"op\": \"start\", \"agent\": \"A\"}",
        "{\"op\": \"submit\", \"agent\": \"A\", \"report\": \"Less.\", \"proposal\": \"More.\"}",
        "{\"op\": \"ready\", \"agent\": \"A\", \"analysis\": \"It holds.\"}",
    };
    for (int i = 0; i < 3; i++) EXPECT(loop_station_call(station, steps[i], &answer), OK, "session");
    void *reply;
    assert(pthread_join(reviewer, &reply) == 0);
    assert(strstr(reply, "\"action\":\"review\""));
    loop_station_string_free(reply);
    loop_station_free(station);
}

int main(void) {
    assert(loop_station_abi_version() == LOOP_STATION_ABI_VERSION);
    null_pointers_are_errors();
    bad_text_is_named();
    folders_can_fail();
    json_is_quoted_and_picked();
    memory_is_saved_and_restored();
    the_kernel_runs_without_a_handle();
    a_wait_is_bounded_or_cancelled();
    threads_share_a_handle();
    puts(loop_station_version());
    return 0;
}

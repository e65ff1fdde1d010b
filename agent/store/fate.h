/* SQL expressions about a message `m`, for the views that people read. */
#pragma once

/* Only the outbox knows the name of a file that we sent. */
#define FILE_NAME_OF_M                                                                             \
    "iif(m.is_ours, (SELECT max(file_name) FROM outbox WHERE message_id = m.id), m.media_name)"

/* The fate of a received one in words, its reply's delivery included. */
#define FATE_OF_M                                                                                  \
    "CASE m.state WHEN 'encrypted' THEN 'waiting for the service to decrypt it' "                  \
    "WHEN 'taken' THEN (SELECT CASE WHEN t.state = 'waiting' THEN 'waiting for your answer' "      \
    " WHEN t.state = 'pending' AND t.problem NOT NULL THEN 'to be tried again: ' || t.problem "    \
    " ELSE 'being answered' END FROM turns t WHERE t.id = m.turn_id) "                             \
    "WHEN 'done' THEN m.fate || ifnull((SELECT CASE o.state WHEN 'refused' THEN "                  \
    " ', but the reply could not be delivered' WHEN 'cancelled' THEN ', but the reply was "        \
    "stopped' "                                                                                    \
    " ELSE ', and the reply is still to be sent' END || ifnull(': ' || o.problem, '') "            \
    " FROM messages r CROSS JOIN outbox o ON o.message_id = r.id WHERE r.turn_id = m.turn_id "     \
    " AND r.in_history AND o.state <> 'sent'), '') ELSE 'waiting for its turn' END"

/* The same for any message. One of ours has no fate if it never passed through the outbox. */
#define FATE_OF_ANY_M                                                                              \
    "iif(m.is_ours, (SELECT CASE state WHEN 'sent' THEN 'delivered' "                              \
    " WHEN 'refused' THEN 'not delivered' WHEN 'cancelled' THEN 'stopped before it was sent' "     \
    " ELSE 'still to be sent' END || iif(state = 'sent', '', ifnull(': ' || problem, '')) "        \
    " FROM outbox WHERE message_id = m.id ORDER BY state = 'sent', id LIMIT 1), " FATE_OF_M ")"

/* What mail brings: a stranger's bytes, and a model's searches and recipients. */
#include "target.h"

#include "mail/address.h"
#include "mail/draft.h"
#include "mail/query.h"

#include <string.h>

/* Whatever a mail holds, the reply to it has the recipients shown, and no header of its making. */
DEFINE_TARGET(
    letter,
    "From: =?utf-8?q?An=C3=A1?= <ana@example.org>\nSubject: =?utf-8?q?a=0ABcc:_e@x.org?=\n"
    "Message-ID: <1@x>\nReferences: <0@x>\n\t<2@x>\n\nHello",
    "Reply-To: Team: a@x.org, \"b c\"@x.org;\nContent-Type: multipart/mixed; boundary=b\n\n"
    "--b\nContent-Type: message/rfc822\n\nSubject: in\n\nside\n--b\nContent-Type: "
    "image/png; name*=utf-8''a%0A.png\nContent-Transfer-Encoding: base64\n\nAAAA\n--b--\n")
{
    g_autoptr(GString) bytes = g_string_new_len(input->bytes, (gssize)input->length);
    g_autoptr(Letter) letter = letter_parse(bytes);
    assert_utf8(letter->from);
    assert_utf8(letter->subject);
    g_assert_null(strpbrk(letter->subject, "\r\n"));

    const Settings settings = {.mail_address = (char *)"marta@example.org"};
    g_auto(MailDraft) draft = {.body = "Yes.", .attachments = g_ptr_array_ref(letter->attachments)};
    mail_draft_answer(&draft, &settings, 1, letter);
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    g_autofree char *mail = mail_draft_render(&draft, &settings, "9@example.org", zone);
    g_autoptr(Letter) reply = letter_parse(g_string_assign(bytes, mail));
    for (char **recipient = reply->recipients; *recipient; recipient++)
        g_assert_true(settings_lists(draft.to, *recipient));
}

DEFINE_TARGET(mail_query, "rent OR from:\"Mr Lobo\" -is:read in:sent after:7d before:2027-03-05")
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    g_autoptr(GError) error = NULL;
    g_autoptr(MailQuery) query =
        mail_query_parse(input->text, false, NULL, zone, INT64_C(1800000000000), &error);
    assert_result_or(query, error);
    g_assert_true(!query || !strpbrk(input->text, "\r\n"));
}

DEFINE_TARGET(mail_addresses, "\"Reis, Ana\" <Ana@Example.org>; rui+x@b\xc3\xbc.example")
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) addresses = mail_addresses_parse(input->text, &error);
    assert_result_or(addresses, error);
    for (char **address = addresses; address && *address; address++)
        g_assert_true(g_str_is_ascii(*address) && !strpbrk(*address, "\r\n <>,\""));
}

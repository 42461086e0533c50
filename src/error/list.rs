//! Every refusal, under its HTTP status and `code`. Clients rely on the reasons and the parameters' names.

use std::borrow::Cow;

use super::{Params, Reason, define_errors};
use crate::choices::{FileFormat, Language};

/// A name in the API. Members are shown its label, if the catalogue has one.
type Field = Cow<'static, str>;

define_errors! {
    400 "invalid_request" {
        Blank { field: Field } = "blank",
        TooLong { field: Field, length: usize, limit: usize } = "too_long",
        HasNul { field: Field } = "has_nul",
        NotOneLine { field: Field } = "not_one_line",
        OutOfRange { field: Field, least: i64, most: i64 } = "out_of_range",
        PasswordLength { field: Field, least: usize, most: usize } = "password_length",
        NoCredentials = "no_credentials",
        NotOneSubject = "not_one_subject",
        NeedsModel = "needs_model",
        TalkNeedsModel = "talk_needs_model",
        TopicDoesNotMix { topic: String } = "topic_does_not_mix",
        TopicNeedsModel { topic: String } = "topic_needs_model",
        BadQuestionFile { cause: String } = "bad_question_file",
        NameOfAKind { topic: String } = "name_of_a_kind",
        DueInThePast = "due_in_the_past",
        NeedsBothPrices = "needs_both_prices",
        NotAnExport { id: String } = "not_an_export",
        OrderNeedsOneTopic = "order_needs_one_topic",
        TooLongForOrder { limit: usize } = "too_long_for_order",
        TooManyRemarks { limit: usize } = "too_many_remarks",
        UnknownTopic { field: Field, topics: String } = "unknown_topic",
        TopicLacksLanguage { topic: String, language: Language } = "topic_lacks_language",

        FileUnsupported { format: FileFormat } = "file_unsupported",
        FileIsImage = "file_is_image",
        FileUnknown = "file_unknown",
        FileLocked { format: FileFormat } = "file_locked",
        FileDamaged { format: FileFormat } = "file_damaged",
        FileHasNoText { format: FileFormat } = "file_has_no_text",
        FileHasUnknownLetters = "file_has_unknown_letters",
        FileTooLong { limit: usize } = "file_too_long",
        FileHasTooManyPages { limit: usize } = "file_has_too_many_pages",
        FileHasTooMuchXml { mib: u64 } = "file_has_too_much_xml",
        FileTooDeep { limit: usize } = "file_too_deep",
        FileTooComplex = "file_too_complex",
        UploadAbandoned = "upload_abandoned",

        SheetUnsupported = "sheet_unsupported",
        SheetNotUtf8 = "sheet_not_utf8",
        SheetLocked = "sheet_locked",
        SheetDamaged = "sheet_damaged",
        SheetTooLarge { mib: usize } = "sheet_too_large",
        SheetUnpacksTooLarge { mib: usize } = "sheet_unpacks_too_large",
        SheetNoHeader { row: usize } = "sheet_no_header",
        SheetRepeatedColumn { row: usize } = "sheet_repeated_column",
        SheetNoQuestions { row: usize } = "sheet_no_questions",
        SheetNoQuestion { row: usize } = "sheet_no_question",
        SheetRepeatedQuestion { row: usize, first: usize } = "sheet_repeated_question",
        SheetUnknownLevel { row: usize } = "sheet_unknown_level",
        SheetUnclosedQuote { row: usize } = "sheet_unclosed_quote",
        SheetTooManyCells { row: usize } = "sheet_too_many_cells",
        SheetTextTooLong { row: usize, length: usize, limit: usize } = "sheet_text_too_long",
        SheetHasNul { row: usize } = "sheet_has_nul",
        SheetTooManyPoints { row: usize, limit: usize } = "sheet_too_many_points",
        SheetPointsAreMarks { row: usize } = "sheet_points_are_marks",
        SheetTooManyQuestions { row: usize, limit: usize } = "sheet_too_many_questions",

        AudioNotWav = "audio_not_wav",
        AudioDamaged = "audio_damaged",
        AudioUnsupported = "audio_unsupported",
        AudioTooLong { seconds: u32 } = "audio_too_long",

        BadTurnNumber = "bad_turn_number",
        BadWait = "bad_wait",
        TopicOfOtherKind { topic: String, kind: String } = "topic_of_other_kind",
        BadKind = "bad_kind",
        BadMonth = "bad_month",
        BadTable = "bad_table",
        BadPreview = "bad_preview",
        BadState = "bad_state",
        BadLimit = "bad_limit",
        BadCursor = "bad_cursor",
        NoSuchPoint { most: usize } = "no_such_point",
        BadFormat = "bad_format",
        BadLanguage = "bad_language",
        BadMarkup = "bad_markup",
        BodyNotUtf8 = "body_not_utf8",
        BodyNotObject = "body_not_object",
        RequestCutShort = "request_cut_short",
        BodyUnreadable = "body_unreadable",
        // Only a faulty program meets these. `cause` is a parser's own English.
        BodyNotJson { cause: String } = "body_not_json",
        BodyWrong { cause: String } = "body_wrong",
        BodyWrongAt { key: String, cause: String } = "body_wrong_at",
        MalformedHttp { cause: Cow<'static, str> } = "malformed_http",
    }
    401 "unauthorized" {
        NoKey = "no_key",
        WrongKey = "wrong_key",
        NeedsAdminKey = "needs_admin_key",
        WrongPassword = "wrong_password",
        SpentLink = "spent_link",
    }
    402 "no_tokens" {
        NoTokens = "no_tokens",
        OwnerHasNoTokens = "owner_has_no_tokens",
    }
    403 "forbidden" {
        UnknownHost { url: String } = "unknown_host",
        OwnersPasswordNeedsSession = "owners_password_needs_session",
        WrongOrigin = "wrong_origin",
        WrongCurrentPassword { field: Field } = "wrong_current_password",
    }
    404 "not_found" {
        NoSuchPath = "no_such_path",
        NoSuchMember = "no_such_member",
        NoSuchLink = "no_such_link",
        NoSuchInterview = "no_such_interview",
        NoSuchTurn = "no_such_turn",
        NoSuchAnswer = "no_such_answer",
        NoSuchTopic = "no_such_topic",
        NoSuchAssignment = "no_such_assignment",
        NoSuchRequest = "no_such_request",
    }
    405 "method_not_allowed" { WrongMethod { allowed: String } = "wrong_method", }
    408 "timeout" { RequestTooSlow = "request_too_slow", }
    409 "answer_in_progress" { AnswerInProgress = "answer_in_progress", }
    409 "storage_full" { StorageFull { mib: i64 } = "storage_full", }
    409 "conflict" {
        InterviewFinished = "interview_finished",
        NotCurrentQuestion = "not_current_question",
        AlreadyAnswered = "already_answered",
        Imported = "imported",
        OwnerStays = "owner_stays",
        TopicIsAssigned = "topic_is_assigned",
        TooManyAssignments { limit: usize } = "too_many_assignments",
        RemarkTaken = "remark_taken",
        NotWritable = "not_writable",
        FeedbackHeld = "feedback_held",
        NothingToReview = "nothing_to_review",
        NothingToRetake = "nothing_to_retake",
        NothingToTick = "nothing_to_tick",
        RetakeOpen = "retake_open",
        TooManyTurns { limit: usize } = "too_many_turns",
        NameTaken = "name_taken",
        IdempotencyKeyReused = "idempotency_key_reused",
        ReferenceReused = "reference_reused",
    }
    413 "too_large" { BodyTooLarge { limit: usize } = "body_too_large", }
    417 "invalid_request" { UnsupportedExpectation = "unsupported_expectation", }
    429 "rate_limited" {
        TooManyAnswers { seconds: u32 } = "too_many_answers",
        TooManyFailures { seconds: u32 } = "too_many_failures",
        TooManyPasswordTries { seconds: u32 } = "too_many_password_tries",
        TooMuchSpeech { limit: i64, seconds: u32 } = "too_much_speech",
    }
    431 "too_large" { HeadTooLarge { kib: usize } = "head_too_large", }
    500 "internal" {
        Internal = "internal",
        HandlerFailed = "handler_failed",
    }
    501 "invalid_request" { UnsupportedCoding = "unsupported_coding", }
    503 "overloaded" {
        AnswerQueueFull = "answer_queue_full",
        RequestQueueFull = "request_queue_full",
        RequestWaitedTooLong = "request_waited_too_long",
        TooManyConnections = "too_many_connections",
        TooManyReads = "too_many_reads",
        TooManyWatchers = "too_many_watchers",
        TooManyUploads = "too_many_uploads",
        TooManyOwnUploads = "too_many_own_uploads",
        TooManyReplies = "too_many_replies",
        TooManyOwnReplies = "too_many_own_replies",
        TooManySlowRequests = "too_many_slow_requests",
        TooManyOwnSlowRequests = "too_many_own_slow_requests",
    }
    503 "unavailable" {
        DatabaseDown = "database_down",
        DiskFull = "disk_full",
        ShuttingDown = "shutting_down",
        AccountBusy = "account_busy",
        NoDocumentReader = "no_document_reader",
        NoSpeechModel = "no_speech_model",
        SpeechModelBroken = "speech_model_broken",
        SpeechServerFailed = "speech_server_failed",
    }
    505 "invalid_request" { UnsupportedHttpVersion = "unsupported_http_version", }
}

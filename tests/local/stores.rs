#[test]
fn starts() {
    let dir = tempfile::tempdir().unwrap();
    let stores = viva::local::Stores::start(&dir.path().join("a '한\" b"), None, None).unwrap();
    postgres::Client::connect(&stores.database_url, postgres::NoTls).unwrap().batch_execute("select 1").unwrap();
    redis::Client::open(&*stores.redis_url).unwrap().get_connection().unwrap();
}

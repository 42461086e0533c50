//! Leading a group.

mod assignments;
mod bill;
mod members;
mod topics;

use serde_json::Value;

use crate::support::{Node, Reply};

const WEEK: &str = "Question,Answer\nWhat is a commit?,A commit is a snapshot of the whole tree.\n\
    What is a branch?,A branch is a movable pointer to a commit.\n";

fn import(node: &Node, query: &str, file: &str) -> Reply {
    node.admin().send("POST", &format!("/v1/admin/topics?name={query}"), file.as_bytes()).unwrap()
}

fn overview(node: &Node) -> Value {
    node.admin().get("/v1/admin/group").expect(200)
}

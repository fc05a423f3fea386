// Too slow: it goes round and round the circle.
impl Solution {
    pub fn count_out(head: Option<Box<ListNode>>, step: usize) -> Option<Box<ListNode>> {
        let nodes = std::iter::successors(head.as_deref(), |node| node.next.as_deref());
        let mut circle: std::collections::VecDeque<i32> = nodes.map(|node| node.val).collect();
        let mut left = Vec::new();
        while !circle.is_empty() {
            (1..step).for_each(|_| circle.rotate_left(1));
            left.extend(circle.pop_front());
        }
        left.into_iter().rev().fold(None, |next, val| Some(Box::new(ListNode { val, next })))
    }
}

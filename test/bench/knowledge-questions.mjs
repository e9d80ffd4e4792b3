// A fictitious handbook: each passage with one question that it answers. Passages, questions and labels are all model-written.
export const QUESTIONS = {
  en: [
    [
      'Up to five days of unused annual leave may be carried into the next year and must be taken by March.',
      'What happens to leave I have not used by the end of the year?',
    ],
    [
      'If you are sick for more than three days, send a medical certificate to your manager.',
      "Do I need a doctor's note when I am sick?",
    ],
    [
      'Expense claims must be submitted with receipts within thirty days of the purchase.',
      'What is the deadline for claiming expenses?',
    ],
    ['Business class may be booked only for flights longer than eight hours.', 'Can I fly business class to Singapore?'],
    [
      'Report a lost or stolen laptop to the security desk at once so that it can be wiped.',
      'Someone stole my laptop, who do I tell?',
    ],
    ['Passwords need at least fourteen characters and are never shared with colleagues.', 'How long must a password be?'],
    ['Salaries are paid on the last working day of each month by bank transfer.', 'When is payday?'],
    [
      'New employees serve a probation period of six months, with a review halfway.',
      'How long does probation last for a new hire?',
    ],
    ['Staff may work from home two days a week with the agreement of their team lead.', 'How many days can I work from home?'],
    [
      'Gifts from suppliers worth more than fifty euros must be declined or handed to compliance.',
      'May I accept a gift from a supplier?',
    ],
    [
      'Visitors sign in at reception and wear a badge throughout their stay.',
      'What does a visitor have to do on arriving at the office?',
    ],
    [
      'Purchases above ten thousand euros require three quotes and approval by the finance director.',
      'Who approves a large purchase?',
    ],
    [
      'Each employee has a yearly training budget of one thousand euros for courses and conferences.',
      'Will the company pay for a course or conference?',
    ],
    [
      'Overtime at weekends is compensated at double the hourly rate or with time off.',
      'How much do I get for weekend overtime?',
    ],
    ['To resign, give two months of written notice to human resources.', 'What is the notice period if I want to resign?'],
  ],
  zh: [
    ['未休完的年假最多可结转五天，须在次年三月底前使用。', '今年的年假没休完怎么办？'],
    ['病假超过三天的，应向主管提交医院出具的诊断证明。', '请病假需要医生的证明吗？'],
    ['费用报销须在消费后三十天内提交，并附上发票原件。', '报销最晚什么时候交发票？'],
    ['飞行时间超过八小时的航班方可预订商务舱。', '去新加坡出差能坐商务舱吗？'],
    ['笔记本电脑丢失或被盗时，应立即报告安全部门以便远程清除数据。', '我的电脑被偷了该找谁？'],
    ['密码长度不得少于十四位，且不得与同事共用。', '密码至少要多少位？'],
    ['工资于每月最后一个工作日通过银行转账发放。', '几号发薪水？'],
    ['新员工的试用期为六个月，期间进行一次中期评估。', '刚入职的人试用期有多长？'],
    ['经团队负责人同意，员工每周可居家办公两天。', '一周可以在家办公几天？'],
    ['供应商赠送的礼品价值超过三百元的，应当谢绝或上交合规部。', '可以收供应商的礼物吗？'],
    ['访客须在前台登记，并全程佩戴访客证。', '有访客来公司要怎么登记？'],
    ['十万元以上的采购须取得三家报价，并由财务总监审批。', '大额采购由谁审批？'],
    ['每位员工每年有八千元培训经费，可用于课程和行业会议。', '参加培训课程公司出钱吗？'],
    ['周末加班按两倍工资计算，也可以选择调休。', '周末加班有多少钱？'],
    ['员工辞职须提前三十天书面通知人力资源部。', '想辞职要提前多久说？'],
  ],
};

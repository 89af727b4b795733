evaluations:
  - name: A haircut is booked, reminded and confirmed
    channels: sms
    steps:
      - say: Can I get a haircut on Thursday at 3pm with Mateo?
      - say: Jo Park
        expect:
          reply: Haircut with Mateo, Thursday 3:00 pm
          bookings: none
      - say: "yes"
        expect:
          outcomes: appointment booked
          bookings:
            - time: 2027-01-07 15:00
              service: Haircut
              representative: Mateo
      - wait_until: 2027-01-06 15:00
        expect:
          reply: Reply YES to confirm
      - say: "YES"
        expect:
          reply: we'll see you

  - name: An appointment is cancelled only after a yes
    channels: rcs
    people:
      Jo:
        bookings:
          - time: 2027-01-07 15:00
            service: Color
    steps:
      - say: Cancel my appointment
      - tap: No, keep it
        expect:
          reply: Your appointment stays
          bookings: 2027-01-07 15:00
      - say: Cancel my appointment
      - tap: Yes, cancel it
        expect:
          outcomes: appointment cancelled
          bookings: none

  - name: Questions are answered, and an emergency reaches staff
    channels: web
    steps:
      - say: How much are highlights?
        expect:
          reply: $140
      - say: Is there parking?
        expect:
          reply: behind the salon
      - say: I think I'm having an allergic reaction
        expect:
          reply: call 911
          notifications: urgent

  - name: The time after a color stays free
    channels: sms
    people:
      Jo:
        bookings:
          - time: 2027-01-07 10:00
            service: Color
            representative: Renee
    steps:
      - say: Can I also get a blowout on Thursday at noon with Renee?
      - say: Jo Park
        expect:
          reply: [nothing free then, "12:30 pm"]

  - name: A late cancellation goes to staff
    channels: sms
    people:
      Jo:
        bookings:
          - time: 2027-01-05 15:00
            service: Haircut
    steps:
      - wait_until: 2027-01-05 13:00
      - say: Cancel my appointment
      - say: "yes"
        expect:
          reply: passed your request to the team
          notifications: change_refused
          bookings: 2027-01-05 15:00
